import contextlib
import copy
import io

import numpy as np
import pytest
from book import run, unrun
from lab_trials import clipped_text, trials
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from table_form import AWKWARD, click, students_file, upload

from mlbook import datasets, selection
from mlbook._publish.running import run_cells
from mlbook.labs import TablePicker

CHAPTER = "09_your_own_data"
# Fewer values of λ, and fewer columns of noise, keep these runs short.
SHORTER = [("0.5 if is_small else 1", "1"), ("20, 5000, value", "20, 21, value")]
SPOIL = ("**split)\n", "**split)\nX_test, y_test = 1e3 * X_test, y_test[::-1]\n")


def run_with(picker, *edits):
    notebook = copy.deepcopy(unrun(CHAPTER))
    for cell in notebook.cells:
        for old, new in [*SHORTER, *edits]:
            cell.source = cell.source.replace(old, new)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mlbook.labs.TablePicker", lambda path: picker)
        return run_cells(notebook.cells)


def result_of_script(names):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(names["script"], {})
    return float(printed.getvalue().rpartition(":")[2])


def result_of_chapter(names):
    y, predicted = names["y_test"], names["final"].predict(names["X_test"])
    return np.mean((y - predicted) ** 2) ** 0.5 if names["numeric"] else np.mean(y != predicted)


def stale(picker):
    return {"split", "look", "comparison", "curves", "choice", "test", "script"} - {
        *picker._stamps.current
    }


def file_of(X, y):
    lines = [[*(f"x{k}" for k in range(X.shape[1])), "y"], *zip(*X.round(3).T, y, strict=True)]
    return "\n".join(",".join(map(str, line)) for line in lines).encode()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("target", ["number", "two", "several"])
def test_an_upload_runs_to_a_result_that_the_script_repeats(target, tmp_path, monkeypatch):
    picker = TablePicker()
    upload(picker, students_file(target))
    names = run_with(picker)
    assert names["table"].feature_names == tuple(AWKWARD[:2])
    assert names["numeric"] == (target == "number")
    assert not names["failures"]
    assert not stale(picker)
    assert names["promised"].mean < names["guessing"].mean / 2
    test_set = names["open_the_test_set"]
    assert "shut" in test_set.frame().readout
    assert "95% interval" in test_set.frame(is_open=True).readout
    for lab in (names["look_at_a_feature"], names["compare_models"], test_set):
        for settings in trials(lab):
            assert "nan" not in lab.frame(**settings).readout
            assert not clipped_text(lab)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_bytes(students_file(target))
    assert result_of_script(names) == pytest.approx(result_of_chapter(names))


NOISE = np.random.default_rng(0).normal(size=(40, 60))
AWKWARD_TABLES = {
    "twelve rows": (NOISE[:12, :2], list("abc") * 4, "holds classes"),
    "more columns than rows": (NOISE[:20], NOISE[:20, 0].round(1), "60 features"),
    "constant column": (
        np.c_[NOISE[:, 0], np.full(40, 7)],
        NOISE[:, 0].round(1),
        "nothing: &#x27;x1",
    ),
    "rare classes": (NOISE[:, :2], ["odd", *["no", "yes"] * 18, "Yes", "odd", "no"], "2, 39, 40"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", AWKWARD_TABLES)
def test_an_awkward_table_runs_to_a_result_that_the_script_repeats(kind, tmp_path, monkeypatch):
    X, y, note = AWKWARD_TABLES[kind]
    (tmp_path / "mine.csv").write_bytes(file_of(X, y))
    monkeypatch.chdir(tmp_path.parent)
    picker = TablePicker(f"{tmp_path.name}/mine.csv")
    assert note in picker._form.state["report"]
    names = run_with(picker)
    assert not names["failures"]
    assert "nan" not in names["open_the_test_set"].frame(is_open=True).readout
    monkeypatch.chdir(tmp_path)
    assert result_of_script(names) == pytest.approx(result_of_chapter(names))


def test_a_long_table_is_compared_on_a_sample_and_refitted_on_every_training_row():
    x = np.random.default_rng(0).normal(size=(8000, 1))
    picker = TablePicker()
    upload(picker, file_of(x, (x[:, 0] ** 3).round(3)))
    names = run_with(picker, ("ridge, lasso, kernel_ridge, network]", "ridge]"))
    X, y = names["X_train"], names["y_train"]
    assert (len(names["y_compare"]), len(y)) == (5000, 6000)
    alpha = len(y) * 10 ** names["best_power"]
    theirs = make_pipeline(StandardScaler(), Ridge(alpha=alpha)).fit(X, y)
    assert_allclose(names["predicted"], theirs.predict(names["X_test"]))


def test_a_penalty_that_suits_a_sample_lets_the_network_find_a_pattern_in_the_whole():
    X = np.random.default_rng(0).normal(size=(40_000, 20))
    y = (X[:, 0] * X[:, 1] > 0).astype(int)
    model = run(CHAPTER)["network"](X[1000:], y[1000:], 0.01)
    assert np.mean(model.predict(X[:1000]) != y[:1000]) < 0.2


@pytest.mark.parametrize("target", ["number", "several"])
def test_a_shut_test_set_shows_nothing_of_the_test_rows(target):
    fewer = [("ridge, lasso, kernel_ridge, network]", "ridge]"), ("kernel_svm, network]", "]")]
    labs = []
    for edits in (fewer, [*fewer, SPOIL]):
        picker = TablePicker()
        upload(picker, students_file(target))
        labs.append(run_with(picker, *edits)["open_the_test_set"])
    honest, spoiled = labs
    assert honest.controls["cut"].values == spoiled.controls["cut"].values
    assert_array_equal(honest.frame().pixels, spoiled.frame().pixels)
    assert honest.frame(is_open=True).readout != spoiled.frame(is_open=True).readout


def test_the_script_repeats_the_example_with_any_of_the_models():
    names = run(CHAPTER)
    assert result_of_script(names) == pytest.approx(result_of_chapter(names))
    picker = TablePicker()
    click(picker, "target", name="species")
    click(picker, "tick", name="island", on=False)
    names = run_with(picker, ("= [logistic, linear_svm, kernel_svm, network]", "= [kernel_svm]"))
    assert "island" not in names["script"]
    assert result_of_script(names) == pytest.approx(result_of_chapter(names))


def test_the_test_rows_have_no_say_in_the_choice():
    fewer = ("kernel_svm, network]", "]")
    honest, spoiled = run_with(TablePicker(), fewer), run_with(TablePicker(), fewer, SPOIL)
    assert honest["result_line"] != spoiled["result_line"]
    assert [cv.mean for cv in honest["tried"].values()] == [
        cv.mean for cv in spoiled["tried"].values()
    ]


def test_flexible_models_only_tie_with_ridge_on_body_mass():
    picker = TablePicker()
    click(picker, "target", name="body mass (g)")
    names = run_with(picker)
    best = {
        fit.__name__: min(names["tried"][fit, power].mean for power in names["powers"]) ** 0.5
        for fit in names["candidates"]
    }
    assert_allclose([best["kernel_ridge"], best["network"]], best["ridge"], rtol=0.1)
    at_most_penalty = [names["tried"][fit, 2].mean for fit in names["candidates"]]
    assert_allclose(at_most_penalty, names["guessing"].mean, rtol=0.1)


def test_what_the_text_says_of_the_penguins():
    names = run(CHAPTER)
    X, y, tried = names["X_train"], names["y_train"], names["tried"]
    assert (len(y), len(names["y_test"])) == (250, 83)
    assert "Kept 333 of 344 rows." in names["table"].notes
    male, female = X[y == "male"], X[y == "female"]
    assert (male.mean(axis=0) > female.mean(axis=0))[6:10].all()
    assert (male.min(axis=0) < female.max(axis=0)).all()
    assert np.abs(male.mean(axis=0) - female.mean(axis=0))[:6].max() < 0.1
    best = [
        min((tried[fit, power] for power in names["powers"]), key=lambda cv: cv.mean)
        for fit in names["candidates"]
    ]
    assert np.ptp([cv.mean for cv in best]) < min(np.ptp(cv.fold_losses) for cv in best)
    balanced = [np.mean(y[rows] == "male") == 0.5 for rows, _ in selection.k_fold(y, stratify=True)]
    assert balanced == [False] * 4 + [True]
    *unbalanced, fifth = tried[names["logistic"], 2].fold_losses
    assert_allclose(unbalanced, 0.5)
    assert fifth < 0.3


def test_the_choice_is_the_simplest_model_within_a_standard_error_of_the_least_loss():
    names = run(CHAPTER)
    folds = {setting: cv.fold_losses for setting, cv in names["tried"].items()}
    lowest = min(folds.values(), key=np.mean)
    best = [min(folds[fit, p].mean() for p in names["powers"]) for fit in names["candidates"]]
    first = np.argmax(best <= lowest.mean() + stats.sem(lowest))
    assert names["best_fit"] is names["candidates"][first]
    assert names["promised"].mean == best[first] > lowest.mean()


def test_choosing_columns_before_the_folds_seems_to_predict_a_coin():
    names = run(CHAPTER)
    assert names["inside"][0] == names["before"][0]
    assert names["before"][-1] < 0.15
    offered = np.array(names["offer"].values)
    few_dozen = np.compress((offered >= 24) & (offered <= 60), names["before"])
    assert few_dozen.mean() == pytest.approx(0.4, abs=0.05)
    assert np.mean(names["inside"]) == pytest.approx(0.5, abs=0.05)
    training, validation = names["agreement"][
        :, names["best_columns"](names["noise"], names["coins"])
    ]
    assert np.mean(training * validation > 0) >= 0.75


def test_a_sample_keeps_enough_of_a_rare_class_to_cross_validate():
    y = np.array(["common"] * 19_997 + ["rare"] * 3)
    rows, kept = run(CHAPTER)["sample"](np.arange(len(y)), y)
    assert len(kept) == pytest.approx(1000, abs=3)
    assert np.sum(kept == "rare") == 3
    assert_array_equal(kept, y[rows])


def test_scaling_inside_the_folds_matches_a_scikit_learn_pipeline():
    names = run(CHAPTER)
    X, y = names["X_train"], names["y_train"]
    folds = selection.k_fold(y, stratify=True)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10, max_iter=1000))
    grid = {"logisticregression__C": [1 / (2 * 200 * lam) for lam in (0.01, 1)]}
    search = GridSearchCV(pipeline, grid, cv=folds).fit(X, y)
    ours = [names["tried"][names["logistic"], power].mean for power in (-2, 0)]
    assert_allclose(ours, 1 - search.cv_results_["mean_test_score"])
    guessed = cross_val_score(DummyClassifier(), X, y, cv=folds)
    assert_allclose(names["guessing"].fold_losses, 1 - guessed)


def test_the_regression_recipe_and_baseline_match_scikit_learn():
    names, table = run(CHAPTER), datasets.penguins(target="body mass (g)")
    X, y = table.X[::2], table.y[::2]
    theirs = make_pipeline(StandardScaler(), Ridge(alpha=len(y) * 0.1)).fit(X, y)
    ours = names["train_on_numbers"](names["ridge"], X, y, 0.1)
    assert_allclose(ours.predict(table.X), theirs.predict(table.X))
    assert_allclose(names["baseline"](X, y)(table.X), DummyRegressor().fit(X, y).predict(table.X))


def test_indicators_match_the_one_hot_encoder():
    words = ["b", "a", "c", "a", "b"]
    file = io.BytesIO("\n".join(["word,y", *(f"{word},1" for word in words)]).encode())
    theirs = OneHotEncoder().fit_transform(np.c_[words]).toarray()
    assert_array_equal(datasets.read_csv(file, target="y").X, theirs)
