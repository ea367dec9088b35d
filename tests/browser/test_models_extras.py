"""Ablation and daily mode on the Models page."""


def test_ablation_and_daily_mode_are_drawn(visitor, shared):
    visitor.open('models?dataset=offered:spain&settings={"first_test_year":2011}')
    for view, button, words, charts in (
        ("Ablation", "Test without them", "matters most", 1),
        ("Daily mode", "Run daily mode", "judge a model by the harvest", 2),
    ):
        visitor.main.get_by_text(view, exact=True).first.click()
        visitor.settle()
        visitor.click(button)
        visitor.settle()
        visitor.main.get_by_text(words).wait_for()
        visitor.main.locator(".js-plotly-plot").nth(charts - 1).locator(".point").first.wait_for()
        assert not visitor.errors()
