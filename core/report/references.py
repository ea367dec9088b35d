"""The sources that a study's methods may cite.

Each is a text that Tiller's methods were checked against. Where that is a manual, the entry names the original that
the manual gives, which an author should read before citing it.
"""

REFERENCES = {
    "hybrid": "*Integrating Crop Modeling and Machine Learning for the Improved Prediction of Dryland Wheat Yield.*",
    "selection": (
        "*A novel hybrid NSGA-III and machine learning framework for modeling wheat yield variability using climatic, "
        "edaphic, and nutritional drivers.* Its code: doi:10.5281/zenodo.19436213."
    ),
    "transfer": "*Wheat Yield Prediction Based on Parallel CNN-LSTM-Attention with Transfer Learning Model.*",
    "apsim": (
        "The citation notice of APSIM Next Generation. It gives: Holzworth, D., Huth, N. I., Fainges, J., Brown, H., "
        "Zurcher, E., Cichota, R., Verrall, S., Herrmann, N. I., Zheng, B. and Snow, V. (2018). APSIM Next Generation: "
        "Overcoming challenges in modernising a farming systems model. *Environmental Modelling & Software* 103, "
        "43–51. doi:10.1016/j.envsoft.2018.02.002."
    ),
    "willmott": (
        "The manual of the R package metrica, function `d`. It gives: Willmott (1981). On the validation of models. "
        "*Physical Geography* 2, 184–194. doi:10.1080/02723646.1981.10642213."
    ),
    "kge": (
        "The manual of the R package HyMETT, function `GOF_kling_gupta_efficiency`. It gives: Gupta, H. V., Kling, H., "
        "Yilmaz, K. K. and Martinez, G. (2009). Decomposition of the mean squared error and NSE performance criteria: "
        "Implications for improving hydrological modelling. *Journal of Hydrology* 377, 80–91. "
        "doi:10.1016/j.jhydrol.2009.08.003."
    ),
    "false_discoveries": (
        "The manual of SciPy, function `false_discovery_control`. It gives: Benjamini, Y. and Hochberg, Y. (1995). "
        "Controlling the false discovery rate: a practical and powerful approach to multiple testing. *Journal of the "
        "Royal Statistical Society B* 57, 289–300."
    ),
    "pymoo": (
        "The description of the package pymoo. It gives: Blank, J. and Deb, K. (2020). pymoo: Multi-objective "
        "optimization in Python. *IEEE Access* 8, 89497–89509. doi:10.1109/ACCESS.2020.2990567."
    ),
    "optuna": (
        "The description of the package Optuna. It gives: Akiba, T., Sano, S., Yanase, T., Ohta, T. and Koyama, M. "
        "(2019). Optuna: A next-generation hyperparameter optimization framework. *25th ACM SIGKDD International "
        "Conference on Knowledge Discovery & Data Mining*, 2623–2631. doi:10.1145/3292500.3330701."
    ),
    "shap": (
        "The description of the package shap. It gives: Lundberg, S. M. and Lee, S.-I. (2017). A unified approach to "
        "interpreting model predictions. *Advances in Neural Information Processing Systems* 30."
    ),
}


class Citations:
    """Numbers the references in the order in which a text first cites them."""

    def __init__(self) -> None:
        self._cited: list[str] = []

    def cite(self, key: str) -> str:
        """The mark of one of the `REFERENCES`, such as [2]."""
        if key not in self._cited:
            self._cited.append(key)
        return f"[{self._cited.index(key) + 1}]"

    def entries(self) -> list[str]:
        return [REFERENCES[key] for key in self._cited]
