"""The models that can be named."""

import ast
import importlib
import inspect
import itertools
from typing import Any

from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import may_stop
from alcurio_gui.learn.estimator import Estimator
from alcurio_gui.learn.gaussian import GaussianProcess
from alcurio_gui.learn.logistic import Logistic
from alcurio_gui.learn.model import Model
from alcurio_gui.learn.parzen import Parzen
from alcurio_gui.phrases import listing
from alcurio_gui.settings import split_spec

_BUILT_IN: dict[str, type[Model]] = {"parzen": Parzen, "logistic": Logistic, "gp": GaussianProcess}
_SUGGESTED = ("GaussianNB", "KNeighborsClassifier", "RandomForestClassifier")
_SKLEARN_MODULES = (
    *("naive_bayes", "neighbors", "ensemble", "linear_model", "svm", "tree", "neural_network"),
    *("discriminant_analysis", "gaussian_process", "calibration", "semi_supervised", "dummy"),
)
_added: dict[str, Estimator] = {}
_editions = itertools.count(1)


def add_model(name: str, classifier: Any) -> None:
    """Offer a scikit-learn classifier, such as a pipeline of your own, under a name."""
    _added[name.lower()] = Estimator(name, classifier, next(_editions))


def as_model(given: object) -> Model:
    """The model for a name, or for a scikit-learn classifier or pipeline, which is copied."""
    if isinstance(given, Model):
        return given
    if isinstance(given, str):
        return parse_model(given)
    if isinstance(given, type) or not (hasattr(given, "fit") and hasattr(given, "get_params")):
        raise AlcurioError(
            f"The model must be a name or a classifier such as LogisticRegression(), not {given!r}."
        )
    from sklearn.base import clone

    steps = [step for _, step in getattr(given, "steps", [("", given)])]
    name = " + ".join(" ".join(repr(step).split()).removesuffix("()") for step in steps)
    return Estimator(name, clone(given), next(_editions))


def model_names() -> list[str]:
    """The names worth offering. Any other classifier in scikit-learn can be named too."""
    return [*_BUILT_IN, *(model.typed for model in _added.values()), *_SUGGESTED]


def parse_model(spec: str) -> Model:
    """The model that a text such as `logistic:C=1` or `KNeighborsClassifier` stands for."""
    name, values = split_spec(spec)
    if name.lower() in _BUILT_IN:
        return _BUILT_IN[name.lower()].from_settings(values, name)
    # scikit-learn looks at polars if that is loaded, even while another thread is still loading it.
    import polars  # noqa: F401
    from sklearn.base import clone

    if added := _added.get(name.lower()):
        prototype, edition = clone(added.prototype), added.edition
    elif kind := _classifier(name.lower()):
        try:
            prototype, edition = kind(), 0
        except TypeError:
            raise AlcurioError(f"{name} wraps other classifiers: add it with add_model.") from None
    else:
        raise AlcurioError(
            f'There is no model "{name}". Choose {listing(model_names())} '
            "or another scikit-learn classifier."
        )
    try:
        prototype.set_params(**{key: _literal(text) for key, text in values.items()})
    except ValueError as error:
        raise AlcurioError(str(error)) from error
    return Estimator(spec, prototype, edition)


def _classifier(name: str) -> type | None:
    """Only these modules are searched, so a saved set-up cannot make other code load."""
    from sklearn.base import ClassifierMixin

    for module in (importlib.import_module(f"sklearn.{each}") for each in _SKLEARN_MODULES):
        for title, kind in vars(module).items():
            if (
                title.lower() == name
                and isinstance(kind, type)
                and issubclass(kind, ClassifierMixin)
            ):
                return None if inspect.isabstract(kind) else kind
        may_stop()
    return None


def _literal(text: str) -> object:
    try:
        return ast.literal_eval(text.capitalize() if text in ("true", "false", "none") else text)
    except (ValueError, SyntaxError):
        return text
