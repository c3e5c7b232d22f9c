"""A frame: everything that the Explore workspace shows at one moment."""

from dataclasses import dataclass

from alcurio_gui.arrays import Ints
from alcurio_gui.errors import AlcurioError
from alcurio_gui.presenters.calls import Call
from alcurio_gui.presenters.cards import Card
from alcurio_gui.presenters.explain import Narrator
from alcurio_gui.presenters.inspection import Inspection
from alcurio_gui.presenters.listing import Listing
from alcurio_gui.presenters.scene import Scene
from alcurio_gui.presenters.step import Stage, Step
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Lane
from alcurio_gui.speech.listening import Sound


@dataclass(frozen=True, eq=False)
class Frame:
    """The maps (`scenes`), curves (`lanes`) and sentences of all the runs, at one position.

    It is immutable, so that the window can draw it while the controller moves on.
    """

    view: View
    lanes: tuple[Lane, ...]  # one for each run, with its title and curves
    current: int  # the lane that the controls apply to
    baseline: Lane | None  # random sampling on the current lane's task
    scenes: dict[int, Scene]  # by lane
    sentence: str
    reason: str  # at stage B, the stage A that led to it
    next_stage: str  # what one more stage would do, or "" at the end
    round: dict[Stage, int]  # the stages of the label in hand, with their positions
    item: int | None  # the selected pool item
    cuts: tuple[tuple[int, int], ...]  # (labels, the zone that was cut), as far as they are known
    reached: int  # the labels that the current run has got to, which may be past the step
    caption: str  # the preparations and caveats that belong on a figure
    sigma: float | None  # what the σ that the controls show comes to
    bookmark: Bookmark  # of the runs on show
    by_person: bool
    inspection: Inspection | None = None  # of a zone's cuts, while the Cut tab is open
    notice: str = ""  # how the last search ended
    problem: AlcurioError | None = None  # why the run cannot go on
    card: Card | None = None  # what the person can answer: the selected item, or else the question
    sound: Sound | None = None  # of that item, or in a simulation of the selected one
    call: Call | None = None  # the recording around the selected item, if it is a turn
    listing: Listing | None = None  # of the items table, while that is open
    leaving: Ints | None = None  # in a draft, the pool items that a new margin leaves out
    is_draft: bool = False  # whether it shows work under way, so that its step may lag its view

    @property
    def scene(self) -> Scene:
        return self.scenes[self.current]

    @property
    def has_zones(self) -> bool:
        """Whether any map on show has zones, and so can be unfolded."""
        return any(scene.step.partition for scene in self.scenes.values())

    @property
    def is_unfolded(self) -> bool:
        """Whether any map on show is."""
        return any(scene.is_unfolded for scene in self.scenes.values())

    @property
    def step(self) -> Step:
        return self.scene.step

    @property
    def setup(self) -> Setup:
        return self.lanes[self.current].setup

    @property
    def narrator(self) -> Narrator:
        return Narrator(self.step, self.scene.task, self.scene.blind)

    def scores_of(self, lane: Lane) -> dict[str, float]:
        """Each measure's value at the step. In a draft, a curve that lags behind has none."""
        labels = self.step.known.labels
        is_behind = self.is_draft and labels > lane.labels.max(initial=0)
        return {} if is_behind else lane.scores_at(labels)

    @property
    def is_replaying(self) -> bool:
        """Whether it is a draft of a run that has not reached the wanted position yet."""
        return self.is_draft and self.step.labels != self.view.labels

    @property
    def awaits_person(self) -> bool:
        """Whether the question on screen is the person's to answer now."""
        return self.by_person and self.step.is_asking and self.step.labels == self.reached
