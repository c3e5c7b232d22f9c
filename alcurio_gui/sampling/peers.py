"""scikit-activeml's pool strategies, as `skactiveml:Name`."""

import functools
import inspect
import warnings
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from alcurio_gui.errors import AlcurioError
from alcurio_gui.learn.parzen import automatic_sigma
from alcurio_gui.phrases import listing
from alcurio_gui.sampling.known import Known, Pool, Stream, remembered
from alcurio_gui.sampling.picks import Given
from alcurio_gui.sampling.strategies.random import Random
from alcurio_gui.sampling.strategy import Choice, Strategy

LIBRARY = "skactiveml"

# The catalogue always offers these, and any of the others once it has been named.
LEADING = {
    "margin": "Asks where the two most probable classes are closest",
    "Badge": "Asks for items that would move the model far, in different directions",
    "Falcun": "Draws doubtful items whose probabilities differ from each other's",
    "ProbCover": "Asks for the item with most neighbours that no label is near",
    "TypiClust": "Asks for the most typical item of the largest cluster with no label",
}
_TRYING_ANSWERS = ("MonteCarloEER", "ValueOfInformationEER")
# Left out are those for regression, and those that need a committee or a model of their own.
OTHERS = (
    *("entropy", "Clue", "ContrastiveAL", "CoreSet", "CostEmbeddingAL", "DropQuery"),
    *("GreedySamplingX", "MaxHerding", "Quire", "RandomSampling", "UncertaintySampling"),
    *_TRYING_ANSWERS,
)
_UNCERTAINTIES = {"margin": "margin_sampling", "entropy": "entropy"}
_ALL_PAIRS = ("MaxHerding", "ProbCover", "Quire")
_MOST_FOR_ALL_PAIRS = 15_000  # Items, whose distances then take 1.8 GB.


class Peer(Strategy):
    """Lets one of scikit-activeml's strategies choose, with the run's own model."""

    method: ClassVar[str]

    def __reduce__(self) -> tuple[Callable[[str], "Peer"], tuple[str]]:
        """Its class is made on demand, so a worker process makes it again from the name."""
        return _instance, (self.method,)

    def choose(self, known: Known, size: int) -> Choice:
        candidates = known.unlabelled
        if not len(candidates):
            return Choice([])
        size = min(size, len(candidates))
        if self.method == "TypiClust" and _has_only_copies_left(known):
            # Its rule is then to draw at random, but version 1.0.1 raises before it has done so.
            why = "a random item, as TypiClust draws when only copies of labelled items are left"
            return Choice(
                [Given(pick.item, why) for pick in Random().choose(known, size).questions]
            )
        y = np.full(len(known.features), np.nan)
        y[known.labelled] = known.answers
        # Its warnings are about arguments that are set here, which a user could not act on.
        with warnings.catch_warnings(action="ignore"):
            sampler = _sampler(known.pool, self.method, known.classes)
            sampler.random_state = _seed(known.random())
            arguments = {"candidates": candidates, **_model_arguments(sampler, known)}
            try:
                items = sampler.query(known.features, y, batch_size=size, **arguments)
            except AlcurioError:
                raise
            except Exception as error:
                raise AlcurioError(
                    f"{self.name} failed at label {known.labels + 1:,}, inside scikit-activeml "
                    f"({type(error).__name__}: {error}). Choose another strategy, "
                    "or a budget that ends before that label."
                ) from error
        # Among identical rows, some of them name one item twice.
        why = f"the choice of scikit-activeml's {self.method}"
        return Choice([Given(item, why) for item in dict.fromkeys(map(int, items))])


def _has_only_copies_left(known: Known) -> bool:
    """Whether every row of the pool equals a labelled one, so that no cluster lacks a label."""
    labelled = set(map(tuple, known.features[known.labelled].tolist()))
    return all(tuple(row.tolist()) in labelled for row in known.features)


def peer(name: str) -> type[Peer]:
    """The strategy of that name, in any letter case. Naming it imports nothing."""
    methods = {method.lower(): method for method in (*LEADING, *OTHERS)}
    if method := methods.get(name.strip().lower()):
        return _kind(method)
    raise AlcurioError(
        f'There is no strategy "{LIBRARY}:{name}". '
        f"After {LIBRARY}: write one of {listing(methods.values(), most=30)}."
    )


@functools.cache
def _kind(method: str) -> type[Peer]:
    summary = f"{LEADING.get(method, f'Asks as {method} does')} (from scikit-activeml)."
    fields = {"name": f"{LIBRARY}:{method}", "method": method, "__doc__": summary}
    return type(method, (Peer,), fields)


def _instance(method: str) -> Peer:
    return _kind(method)()


@remembered
def _sampler(pool: Pool, method: str, classes: int) -> Any:
    """One for a whole run, because some keep their distances from one question to the next."""
    try:
        import skactiveml.pool as library
    except ImportError as error:
        raise AlcurioError(
            f'{LIBRARY}:{method} needs scikit-activeml: pip install ".[peers]".'
        ) from error
    if method in _ALL_PAIRS and len(pool.features) > _MOST_FOR_ALL_PAIRS:
        raise AlcurioError(
            f"{LIBRARY}:{method} keeps the distance between every two items, so it takes at most "
            f"{_MOST_FOR_ALL_PAIRS:,} of them, not {len(pool.features):,}. Choose another strategy."
        )
    if method in _UNCERTAINTIES:
        return library.UncertaintySampling(method=_UNCERTAINTIES[method])
    kind = getattr(library, method)
    offered = {
        "classes": range(classes),
        "n_classes": classes,
        # Some would leave their k-means unseeded.
        "cluster_algo_dict": {"random_state": _seed(pool.random(Stream.PREPARATION))},
        # ProbCover's own radii suit rows of length 1. Among z-scores they reach no neighbour.
        "deltas": automatic_sigma(pool.features) * np.linspace(0.1, 2, 20),
    }
    return kind(**{k: v for k, v in offered.items() if k in inspect.signature(kind).parameters})


def _model_arguments(sampler: Any, known: Known) -> dict[str, Any]:
    """The run's model for a sampler that takes one, trained already wherever that will do."""
    from alcurio_gui.sampling.peer_model import PeerModel

    for name in {"clf", "estimator"} & inspect.signature(sampler.query).parameters.keys():
        return {
            name: PeerModel.of(known, sampler.random_state),
            f"fit_{name}": type(sampler).__name__ in _TRYING_ANSWERS,
        }
    return {}


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))
