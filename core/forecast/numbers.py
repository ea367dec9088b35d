"""How the yields and harvests of a bulletin are written: exactly for its analyst, or rounded for its reader."""

from dataclasses import dataclass
from math import floor, log10
from typing import Self

from ..data.terms import Terms
from ..data.units import ACRE_HA, yield_unit
from ..text import MISSING, number, signed

STEPS_IN_DOUBT = 3
"""A figure is rounded to the largest power of ten that goes this many times into half its range."""
MULTIPLES = {1: "", 1e3: "thousand ", 1e6: "million "}
LEAST_DOUBT_T_HA = 0.03


@dataclass(frozen=True)
class Numbers:
    """Every argument is in t/ha, t or ha. By default it writes t/ha to two decimals, with the owner's unit beside."""

    terms: Terms = Terms()
    doubt_t_ha: float | None = None
    """Half the width of the range. With it, figures are no finer than it warrants."""
    in_own_unit: bool = False
    """Whether figures are in the owner's unit alone, as they always are with a doubt."""

    @classmethod
    def rounded(cls, terms: Terms, lower_t_ha: float, upper_t_ha: float) -> Self:
        return cls(terms, max((upper_t_ha - lower_t_ha) / 2, LEAST_DOUBT_T_HA))

    @property
    def unit(self) -> str:
        return "t/ha" if self._shows_both_units else self.terms.unit

    @property
    def _shows_both_units(self) -> bool:
        return self.doubt_t_ha is None and not self.in_own_unit

    @property
    def size_t_ha(self) -> float:
        return yield_unit(self.unit).size_for(self.terms.crop)

    @property
    def decimals(self) -> int:
        """Negative for tens and hundreds. With no doubt, the last is worth about 0.01 t/ha."""
        if self.doubt_t_ha is None:
            return max(2 + round(log10(self.size_t_ha)), 0)
        return _decimals(self.doubt_t_ha / self.size_t_ha)

    @property
    def fine_decimals(self) -> int:
        """For a change or an error, which is far smaller than the yield itself."""
        return self.decimals if self.doubt_t_ha is None else self.decimals + 1

    def bare(self, t_ha: float) -> str:
        return _written(t_ha / self.size_t_ha, self.decimals)

    def level(self, t_ha: float, remark: str = "") -> str:
        """Such as "5.11 t/ha (76.0 bu/acre)" or, rounded, "76 bu/acre". A remark goes in the brackets."""
        own = self.terms.in_own_unit(t_ha) if self._shows_both_units else ""
        words = f"{self.bare(t_ha)} {self.unit}"
        aside = ", ".join(filter(None, [own, remark]))
        return f"{words} ({aside})" if aside else words

    def given(self, t_ha: float) -> str:
        """A yield that the user gave, which is rounded less than a forecast."""
        return self.level(t_ha) if self._shows_both_units else self.amount(t_ha)

    def span(self, lower_t_ha: float, upper_t_ha: float) -> str:
        words = f"{self.bare(lower_t_ha)} to {self.bare(upper_t_ha)} {self.unit}"
        if self._shows_both_units and (own_lower := self.terms.in_own_unit(lower_t_ha)):
            return f"{words} ({own_lower} to {self.terms.in_own_unit(upper_t_ha)})"
        return words

    def amount(self, t_ha: float) -> str:
        """The size of a change or an error, without its sign."""
        return f"{_written(abs(t_ha) / self.size_t_ha, self.fine_decimals)} {self.unit}"

    def change(self, t_ha: float) -> str:
        """With its sign, and without its unit."""
        return signed(round(t_ha / self.size_t_ha, self.fine_decimals), f",.{max(self.fine_decimals, 0)}f")

    def is_nothing(self, t_ha: float) -> bool:
        return round(t_ha / self.size_t_ha, self.fine_decimals) == 0

    def production(self, tonnes: float, area_ha: float) -> str:
        """In bushels for those who count yields in them."""
        size_t, unit = self._mass_unit(1e6)
        if tonnes < size_t:
            size_t, unit = self._mass_unit(1)
        return f"{self._mass(tonnes, area_ha, size_t)} {unit}"

    def table_unit(self, total_t: float) -> str:
        """That of a column of productions, which is thousands under a large total."""
        return self._column_unit(total_t)[1]

    def in_table(self, tonnes: float, area_ha: float, total_t: float) -> str:
        return self._mass(tonnes, area_ha, self._column_unit(total_t)[0]) if area_ha > 0 else MISSING

    def _column_unit(self, total_t: float) -> tuple[float, str]:
        return self._mass_unit(1e3 if total_t >= 1e6 else 1)

    def _mass_unit(self, multiple: float) -> tuple[float, str]:
        """Its size in t, and its name."""
        size_t, name = (self.size_t_ha * ACRE_HA, "bu") if self.unit == "bu/acre" else (1.0, "t")
        return multiple * size_t, MULTIPLES[multiple] + name

    def _mass(self, tonnes: float, area_ha: float, size_t: float) -> str:
        value = tonnes / size_t
        if self.doubt_t_ha is not None and area_ha > 0:
            return _written(value, _decimals(self.doubt_t_ha * area_ha / size_t))
        return _written(value, 2 if size_t > 1 else 2 - floor(log10(max(value, 100))))

    def area(self, hectares: float) -> str:
        """To three significant figures."""
        value, unit = (hectares / ACRE_HA, "acres") if self.unit.endswith("/acre") else (hectares, "ha")
        rounded = float(f"{value:.3g}")
        return f"{rounded:,.12g} {unit}"


def _decimals(doubt: float) -> int:
    return -floor(log10(doubt / STEPS_IN_DOUBT))


def _written(value: float, decimals: int) -> str:
    return number(round(value, decimals), f",.{max(decimals, 0)}f")
