import pandas as pd
import pytest
from opgain_analysis.stats import summarise, t95
from opgain_analysis.wording import exact, rounded


@pytest.mark.parametrize(
    ("freedom", "tabulated"),
    [(1, 12.706), (2, 4.303), (3, 3.182), (4, 2.776), (29, 2.045), (1000, 1.962)],
)
def test_t_quantiles_match_the_printed_tables(freedom, tabulated):
    assert t95(freedom) == pytest.approx(tabulated, abs=5e-4)


def test_interval_of_a_mean():
    data = pd.DataFrame({"point": ["b", "b", "b", "a"], "y": [9, 10, 11, 5]})
    summary = summarise(data, ["point"], "y")
    reach = 4.303 / 3**0.5
    assert list(summary.index) == ["b", "a"]
    assert list(summary.loc["b"]) == pytest.approx([10, 10 - reach, 10 + reach, 3], abs=1e-3)
    assert summary.loc["a", ["low", "high"]].isna().all()


def test_a_gain_and_an_equal_loss_have_a_geometric_mean_of_one():
    row = summarise(pd.DataFrame({"p": [1, 1], "y": [4, 0.25]}), ["p"], "y", "geometric").iloc[0]
    assert row["mean"] == pytest.approx(1)
    assert row["low"] * row["high"] == pytest.approx(1)


def test_measurements_are_rounded_and_settings_are_not():
    values = [1234567.8, 12.0, 12.345, 0.68123, -0.00123, None, True]
    assert list(map(rounded, values)) == ["1,234,568", "12", "12.3", "0.681", "-0.00123", "", "yes"]
    assert list(map(exact, [32768.0, 0.12345, float("nan")])) == ["32768", "0.12345", "n/a"]
