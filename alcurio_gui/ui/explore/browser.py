"""Browsing the pool in Explore: what links the items table with the map, the sound and answers."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.task import Task
from alcurio_gui.labelling.annotations import Items
from alcurio_gui.labelling.bulk import tell_all
from alcurio_gui.phrases import counted
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.items import Lister
from alcurio_gui.presenters.likeness import typical_clips
from alcurio_gui.presenters.listing import NOT_LISTED
from alcurio_gui.presenters.scene import Scene
from alcurio_gui.presenters.session_viewer import SessionViewer
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.explore.items_panel import ItemsPanel
from alcurio_gui.ui.explore.playlist import Playlist
from alcurio_gui.ui.explore.reasons import why_not
from alcurio_gui.ui.listener import Listener
from alcurio_gui.ui.plots.maps import Maps
from alcurio_gui.ui.widgets.basics import allow, button
from alcurio_gui.ui.worker import nothing


class Browser(QObject):
    commanded = Signal(object)  # a function, for the worker to call under the viewer's lock
    looked = Signal(dict)  # changes to the view
    said = Signal(str)
    wanted = Signal()  # the table should be on show
    _found_typical = Signal(list)  # ids, from the worker's thread

    def __init__(
        self, parent: QWidget, lister: Lister, person: SessionViewer, maps: Maps, listener: Listener
    ) -> None:
        super().__init__(parent)
        self._lister, self._person, self._maps = lister, person, maps
        self._frame: Frame | None = None
        self._shown_item: int | None = None
        self._awaited = ""  # the id of an item that has been picked, and is not yet on show
        self._awaits_first_match = self._awaits_typical = False
        self.panel = panel = ItemsPanel()
        self.playlist = Playlist(self, listener)
        tip = "Play three typical clips of the selected zone, or else of the next one."
        self.typical = button("Hear zone", tip, self.play_typical, "link")
        maps.has_lasso = True

        maps.lassoed.connect(self._lasso)
        panel.selected.connect(self._select)
        panel.looked.connect(self.looked)
        panel.labelled.connect(self._label_all)
        panel.search.returnPressed.connect(self._take_first_match)
        panel.table.picked.connect(self._pick)
        panel.table.played.connect(self.play_listed)
        panel.play.clicked.connect(self.play_listed)
        panel.lasso.toggled.connect(maps.arm_lasso)
        panel.like.clicked.connect(self.more_like_this)
        self.playlist.wanted.connect(self._look_at)
        self.playlist.changed.connect(self._show_playing)
        self.playlist.said.connect(self.said)
        self._found_typical.connect(self._play_typical)

    @property
    def is_busy(self) -> bool:
        """Whether there is something for `stop` to stop."""
        return bool(self.playlist.name) or self.panel.lasso.isChecked()

    def show_frame(self, frame: Frame, settled: bool) -> None:
        old, self._frame = self._frame, frame
        if old and (old.scene.task, old.scene.blind) != (frame.scene.task, frame.scene.blind):
            self.stop()  # What it would play was chosen from another pool, or is now hidden.
            self.panel.search.clear()
        self.panel.show_frame(frame, settled, frame.item != self._shown_item)
        self.typical.setVisible(frame.scene.task.dataset.audio is not None)
        allow(self.typical, why_not("typical_clips", frame))
        if settled:
            self._shown_item, self._awaited = frame.item if frame.listing else None, ""
            if self._awaits_first_match and frame.listing:
                self._awaits_first_match = False
                self._pick_first_match(frame)

    def open(self, is_open: bool) -> None:
        self.stop()
        self.commanded.emit(partial(self._lister.open, is_open))

    def stop(self) -> None:
        self._awaits_typical = False
        self.playlist.stop()
        self.panel.lasso.setChecked(False)

    def deselect(self) -> None:
        """Deselect the item and the zone. An open table drops the item first, then its filters."""
        frame = self._frame
        if frame and frame.listing and frame.item is not None:
            self.looked.emit({"item": ""})
        else:
            self.commanded.emit(self._lister.clear)
            self.looked.emit({"zone": 0, "item": ""})

    def search(self) -> None:
        self.wanted.emit()
        self.panel.search.setFocus()
        self.panel.search.selectAll()

    def toggle_lasso(self) -> None:
        self.wanted.emit()
        self.panel.lasso.toggle()

    def more_like_this(self) -> None:
        if self._frame and self._frame.item is not None:
            self.wanted.emit()
            row = int(self._frame.scene.task.rows[self._frame.item])
            self.commanded.emit(partial(self._lister.like, row))
            self.looked.emit({"zone": 0})

    def play_listed(self) -> None:
        """Play from the selected row on, or stop."""
        frame = self._frame
        if self.playlist.name or not (frame and frame.listing):
            self.playlist.stop()
        elif reason := why_not("play_listed", frame):
            self.said.emit(reason)
        else:
            first = 0 if frame.item is None else max(frame.listing.rows[frame.item], 0)
            self.playlist.start("listed", map(frame.scene.task.id, frame.listing.items[first:]))

    def play_typical(self) -> None:
        """Play the selected zone's typical clips, or else the chosen zone's; or stop."""
        frame = self._frame
        if self.playlist.name == "typical" or not (frame and frame.step.partition):
            self.playlist.stop()
            return
        zones = map(frame.step.partition.zone, (frame.view.zone, frame.step.zone or 0))
        if zone := next(filter(None, zones), None):
            self._awaits_typical = True
            self.commanded.emit(partial(self._find_typical, frame.scene.task, zone.members))

    def pick_on_map(self, scene: Scene, zone: int, item: int) -> None:
        """An item brings its zone along, unless that would narrow a list that the user has made."""
        listing = self._frame and self._frame.listing
        if item >= 0 and listing and listing.lit is not None:
            self._look_at(scene.task.id(item))
        else:
            id = scene.task.id(item) if item >= 0 else ""
            self.looked.emit({"zone": zone, "item": id, "feature": ""})

    def answer(self, items: Items, said: object) -> None:
        """After an answer for a listed item, go on down the list."""
        frame, following = self._frame, ""
        if self.playlist.name or self._awaited not in ("", *items):
            self.playlist.stop()
            self.commanded.emit(nothing)
            self.said.emit("That key may have been meant for another clip. Answer again.")
            return
        if frame and frame.listing and frame.item is not None:
            is_listed = frame.listing.rows[frame.item] != NOT_LISTED
            if is_listed and (item := frame.listing.next_to_answer(frame.item)) is not None:
                following = frame.scene.task.id(item)
            elif is_listed:
                self.said.emit("That was the last in the list. The next item is the sampler's.")
        self.commanded.emit(self.keeping_zone(partial(self._person.answer, items, said), following))

    def keeping_zone(self, command: Callable[[], object], item: str = "") -> Callable[[], None]:
        """One of the person's commands, after which an open table still lists the same zone."""

        def stay() -> None:
            zone = self._person.view.zone
            command()
            if self._lister.is_open:
                self._person.look(zone=zone, item=item)

        return stay

    def _label_all(self, name: str) -> None:
        frame = self._frame
        if not (frame and frame.by_person and frame.listing):
            return
        self.playlist.stop()
        items, is_answered = frame.listing.items, frame.listing.is_answered
        if answered := int(is_answered.sum()):
            question = f"{answered:,} of the {counted(len(items), 'item')} had an answer already."
            ways = {"keep": "keep those answers"} if answered < len(items) else {}
            way = dialogs.choose(
                self.panel, f"Label as {name}?", question, ways | {"all": "replace them"}
            )
            if not way:
                return
            items = items[~is_answered] if way == "keep" else items
        task = frame.scene.task
        ids = task.dataset.ids[task.rows[items]].tolist()
        self.commanded.emit(self.keeping_zone(partial(self._tell_all, ids, name)))

    def _tell_all(self, ids: list[str], name: str) -> None:
        self.said.emit(tell_all(self._lister.session, self._person.question, ids, name))
        self._person.to_present()

    def _select(self, changes: dict[str, Any]) -> None:
        self.commanded.emit(partial(self._lister.select, **changes))

    def _lasso(self, scene: Scene, loop: Floats) -> None:
        self.stop()
        self.wanted.emit()
        self.commanded.emit(partial(self._lister.lasso, scene, loop))
        self.looked.emit({"zone": 0, "item": ""})

    def _pick(self, item: int) -> None:
        assert self._frame
        self.playlist.stop()
        self._look_at(self._frame.scene.task.id(item))

    def _look_at(self, id: str) -> None:
        self._awaited = id
        self.looked.emit({"item": id})

    def _take_first_match(self) -> None:
        self._awaits_first_match = True
        self.commanded.emit(nothing)

    def _pick_first_match(self, frame: Frame) -> None:
        """An id that was typed in full goes before those that only contain it."""
        assert frame.listing
        listing, task = frame.listing, frame.scene.task
        item = listing.named if listing.named is not None else listing.after(None)
        if item is not None:
            self._look_at(task.id(item))
            self.panel.table.setFocus()

    def _find_typical(self, task: Task, members: Ints) -> None:
        self._found_typical.emit(list(map(task.id, typical_clips(task, members))))

    def _play_typical(self, ids: list[str]) -> None:
        if self._awaits_typical and not ids:
            self.said.emit("No item of this zone has a recording.")
        elif self._awaits_typical:
            self.playlist.start("typical", ids)
        self._awaits_typical = False

    def _show_playing(self) -> None:
        self.panel.play.setText("Stop" if self.playlist.name == "listed" else "Play")
        self.typical.setText("Stop" if self.playlist.name == "typical" else "Hear zone")
