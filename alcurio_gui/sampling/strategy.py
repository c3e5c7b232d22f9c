"""The two families of strategy: those that score items, and those that score zones."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self, dataclass_transform

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.learn.model import Model
from alcurio_gui.learn.models import parse_model
from alcurio_gui.sampling.cuts import Place, Survey, best_cut, survey
from alcurio_gui.sampling.draws import draws
from alcurio_gui.sampling.known import Known
from alcurio_gui.sampling.picks import Best, Pick
from alcurio_gui.sampling.zones import Zone
from alcurio_gui.settings import Named, setting

RUNNERS_UP = 5


class Choice(NamedTuple):
    """A batch of questions, and every item's utility if the strategy has such a thing."""

    questions: list[Pick]
    utility: Floats | None = None


@dataclass_transform(frozen_default=True)
@dataclass(frozen=True)
class Strategy(Named, ABC):
    """A way to choose what to ask. It holds settings and no state.

    A subclass is a frozen dataclass without saying so, and is named after its class by default.
    """

    origin: ClassVar[str] = ""  # the user's file that defines it

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__.lower())
        dataclass(frozen=True)(cls)

    @classmethod
    def like(cls, other: "Strategy") -> Self:
        """This strategy, with the settings that it has in common with another."""
        shared = cls.declared().items() & other.declared().items()
        return cls(**{name: getattr(other, name) for name, _ in shared})

    @abstractmethod
    def choose(self, known: Known, size: int) -> Choice:
        """Up to `size` questions; none only when nothing is left to ask."""

    def models(self, main: Model) -> tuple[Model, ...]:
        """The models that a run with this strategy trains."""
        return (main,)

    def unused(self) -> dict[str, str]:
        """The settings that its other settings leave without effect, each with the reason."""
        return {}

    def caveat(self, known: Known) -> str:
        """What a reader of the results should know, such as that candidates were sampled."""
        return ""


class UtilityStrategy(Strategy):
    """Asks for the items of highest utility."""

    @abstractmethod
    def utility(self, known: Known) -> Floats:
        """One number for each pool item; higher is asked sooner, and NaN is not a candidate."""

    def describe(self, utility: float) -> str:
        """A utility in the user's terms."""
        return f"utility {utility:.4g}"

    def choose(self, known: Known, size: int) -> Choice:
        is_open = known.is_open
        if not is_open.any():
            return Choice([])
        utility = np.asarray(self.utility(known), dtype=float)
        if utility.shape != is_open.shape:
            raise ValueError(f"utility must have shape {is_open.shape}, not {utility.shape}")
        candidates = np.flatnonzero(is_open & ~np.isnan(utility))
        if not len(candidates):
            raise ValueError("utility is NaN for every unlabelled item")
        return Choice(list(best_questions(known, candidates, utility[candidates], size)), utility)


def best_questions(known: Known, candidates: Ints, scores: Floats, size: int) -> list[Best]:
    """The best candidates, ties going by the draw order, with one of any identical rows."""
    wanted = size + RUNNERS_UP
    while True:
        worst = max(len(scores) - wanted, 0)
        leading = (scores >= np.partition(scores, worst)[worst]).nonzero()[0]
        items, costs = candidates[leading], -scores[leading]
        order = np.lexsort((known.pool.ranks[items], costs))
        items, costs = items[order[:wanted]], costs[order]
        distinct: dict[bytes, int] = {}
        for rank, row in enumerate(np.ascontiguousarray(known.features[items])):
            distinct.setdefault(row.tobytes(), rank)
        if len(distinct) >= size or not worst:
            break
        wanted *= 4
    ranked = tuple(zip(items.tolist(), (-costs[:wanted]).tolist(), strict=True))
    last_tied = costs.searchsorted(costs[:wanted], "right").tolist()
    return [
        Best(item, len(scores), utility, last_tied[k] - k, ranked[k + 1 : k + 1 + RUNNERS_UP])
        for k in list(distinct.values())[:size]
        for item, utility in [ranked[k]]
    ]


class ZoneStrategy(Strategy):
    """Algorithm 1 of Bondu & Lemaire: feed the best zone, and cut it when it is full."""

    score_name: ClassVar[str]
    term_names: ClassVar[tuple[str, ...]]
    score_range: ClassVar[tuple[float, float] | None] = None  # where scores have fixed limits

    split_at: int = setting(
        30,
        "A zone is cut in two once it holds this many labelled items.",
        low=2,
        slider=(4, 200),
        label="Cut at",
    )
    balance: float = setting(
        0.25,
        "The least share of a zone's labelled items that each side of a cut must get.",
        low=0.01,
        high=0.5,
    )
    sub_model: str = setting(
        "same",
        "The model that each zone trains to place its cut. same is the global model's kind.",
        words=("same", "parzen", "logistic"),
        label="Sub-model",
    )

    @abstractmethod
    def terms(self, known: Known, zone: Zone, pending: int) -> tuple[float, ...]:
        """The parts that add up to a zone's score, with `pending` of its items already asked."""

    @abstractmethod
    def formula(self, known: Known, zone: Zone, pending: int) -> str:
        """How the score comes about, with the zone's own numbers."""

    def models(self, main: Model) -> tuple[Model, ...]:
        return main, main if self.sub_model == "same" else parse_model(self.sub_model)

    def predictions(self, known: Known, zone: Zone, points: Floats) -> Floats:
        """What the zone's sub-model says at some points, of shape (classes, points)."""
        model = known.ready(self.models(known.model)[1])
        x, y = known.features[list(zone.labelled)], np.array(zone.answers, dtype=np.intp)
        return probabilities(model.fit(x, y, known.classes)(points))

    def choose(self, known: Known, size: int) -> Choice:
        return Choice(list(draws(known, size, self.terms)))

    def feed(self, known: Known, picks: list[Pick], answers: list[int]) -> list[Zone]:
        """Stage D: the zones that a batch's answers fall in, with those answers added."""
        assert known.partition
        groups: dict[int, tuple[list[int], list[int]]] = {}
        for pick, answer in zip(picks, answers, strict=True):
            its_items, its_answers = groups.setdefault(known.partition.zone_of(pick), ([], []))
            its_items.append(pick.item)
            its_answers.append(answer)
        zones = known.partition.zones.whole()
        return [self.train(known, zones[id], *groups[id]) for id in sorted(groups)]

    def train(self, known: Known, zone: Zone, items: list[int], answers: list[int]) -> Zone:
        """One zone with its new answers. A sub-model is fitted from those when it is needed."""
        return zone.fed(items, answers, known.classes)

    def is_full(self, zone: Zone) -> bool:
        """Whether the zone is due to be cut."""
        return len(zone.labelled) >= self.split_at

    def why_whole(self, known: Known, zone: Zone) -> str:
        """Why a zone has not been cut, to follow "Zone 3 holds 12 labels"."""
        if not self.is_full(zone):
            return f", and is cut once it holds {self.split_at:,}."
        if self.find_cut(known, zone):
            return ", and is cut the next time that it is fed."
        return (
            f" but stays whole: no cut leaves {self.balance:.0%} of them on each side, "
            "because too many lie at the same values."
        )

    def evidence(self, known: Known, zone: Zone) -> tuple[Floats, Floats, Floats, float]:
        """What a cut is chosen from: the arguments of `cuts.profiles`."""
        coordinates, features = known.pool.coordinates, known.features
        is_whole_pool = len(zone.members) == len(coordinates)  # which is slow to copy
        points = coordinates if is_whole_pool else coordinates.T.take(zone.members, axis=1).T
        inputs = points if coordinates is features else features[zone.members]
        predictions = self.predictions(known, zone, inputs)
        return points, coordinates[list(zone.labelled)], predictions, self.balance

    def survey(self, known: Known, zone: Zone) -> Survey:
        """Every cut that `find_cut` weighs, for the inspector."""
        return survey(*self.evidence(known, zone))

    def find_cut(self, known: Known, zone: Zone) -> Place | None:
        """Stage i: where to cut a full zone, if anywhere is allowed."""
        return best_cut(*self.evidence(known, zone), known.pool.tie_breaks[zone.labelled[-1]])
