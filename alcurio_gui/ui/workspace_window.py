"""A window that holds the open project and its workspaces, and keeps them up to date with it."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.project.project import Project
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.studies.presets import within_reach
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.explore.workspace import Explore
from alcurio_gui.ui.filing import Filing
from alcurio_gui.ui.measuring import MeasuringLine
from alcurio_gui.ui.theme import spread_theme
from alcurio_gui.ui.window_shell import TITLES, WindowShell
from alcurio_gui.ui.workspace import Workspace

_ANSWERING = {"Label"}  # They are made from the project, not from its data set.
_STUDYING = {"Compare", "Rank"}  # Their targets include the project's own answers.


class WorkspaceWindow(WindowShell):
    """Explore is made when a project opens, and the other workspaces when first shown."""

    def __init__(self, bookmark: Bookmark, data: Dataset | Project | None = None) -> None:
        """Without `data`, what the bookmark names is read in the background."""
        super().__init__()
        self.dataset: Dataset | None = None
        self.workspaces: dict[str, Workspace] = {}
        self._opened_at = bookmark  # the set-up and view with which the data was opened
        # While a workspace waits for other data: its bookmark, its title, and what to do then.
        self._then: tuple[Bookmark, str, Callable[[Workspace], None]] | None = None
        self._outdated: set[str] = set()  # the workspaces that show the earlier features
        self._put_aside = bookmark, 0  # Explore's runs and first colour before a repeat was opened
        self.tabs.picked.connect(self._show_tab)
        self.data.opened.connect(self._take)
        if data:
            self._take(data if isinstance(data, Project) else Project.unsaved(data, bookmark))
        else:
            self.data.open(bookmark)

    @property
    def explore(self) -> Explore:
        explore = self.workspaces["Explore"]
        assert isinstance(explore, Explore)
        return explore

    @property
    def setup(self) -> Setup:
        """The set-up that the workspaces share."""
        return ((self.workspace and self.workspace.handed_on) or self._opened_at).setup

    def go(self, bookmark: Bookmark, first_colour: int = 0) -> None:
        """Show a bookmark, reading its data first if that is not the open one."""
        if self.dataset and bookmark.setup.source == self._opened_at.setup.source:
            if self._may_reveal("A simulation shows ids and true labels."):
                self.show_explore()
                self.explore.colour_runs_from(first_colour)
                self.explore.go(bookmark)
                self._resume_ranking(bookmark, bookmark.is_in_rank)
        else:
            self.data.open(bookmark)

    def show_explore(self) -> None:
        self._show_tab(TITLES.index("Explore"))

    def show_label(self) -> None:
        self._show_tab(TITLES.index("Label"))

    def show_rank(self) -> None:
        self._show_tab(TITLES.index("Rank"))

    def show_compare(self) -> None:
        self._show_tab(TITLES.index("Compare"))

    def _open_repeat(self, repeat: Bookmark, colour: int) -> None:
        """Show one repeat from Compare in Explore, and offer the way back to the runs there."""
        runs, first_colour = self.explore.bookmark, self.explore.first_colour
        self.go(repeat, colour)
        if runs and self.workspace is self.explore:
            # From one repeat to the next, the way back stays the same.
            if runs.others or not self.offer.is_for(self._restore_runs):
                self._put_aside = runs, first_colour
            message = "A single repeat has taken the place of your runs in Explore."
            self.offer.propose(message, "Back to my runs", self._restore_runs)

    def _restore_runs(self) -> None:
        self.go(*self._put_aside)

    def _carry_out(self, action: str) -> None:
        self._keep_project()
        super()._carry_out(action)

    def _keep_project(self) -> None:
        """Save the bookmark, and list the project as recent. Answers need no such step."""
        if self.filing:
            self.filing.list_as_recent()
            if "Explore" in self.workspaces and (bookmark := self.explore.bookmark):
                self.filing.keep_bookmark(self._with_ranking(bookmark))

    def _with_ranking(self, bookmark: Bookmark) -> Bookmark:
        """The bookmark with Rank's settings, and whether Rank is in front."""
        rank = self.workspaces.get("Rank")
        ranking = ((rank and rank.bookmark) or self._opened_at).ranking
        has_ratings = bool(rank and rank.dataset.ratings)
        return replace(bookmark, ranking=ranking, is_in_rank=has_ratings and self.workspace is rank)

    def _close_workspaces(self, *titles: str) -> None:
        self._keep_project()
        self._outdated -= set(titles)
        for workspace in filter(None, (self.workspaces.pop(title, None) for title in titles)):
            workspace.shut()
            self._stack.removeWidget(workspace)
            workspace.deleteLater()

    def _close_project(self) -> None:
        self._close_workspaces(*TITLES)
        if self.filing:
            self.filing.shut()
            self.filing.deleteLater()
        self.dataset = self.filing = None

    def _take(self, project: Project) -> None:
        """Open a project that has been read, in the workspace that suits it."""
        dataset, bookmark = project.dataset, project.bookmark
        tab = TITLES.index(self.workspace.title) if self.workspace else 0
        if project.session.is_answering or not dataset.targets:
            tab = TITLES.index("Label")
        if dataset.ratings and not dataset.feature_names:
            tab = TITLES.index("Rank")
        if self.filing:
            self.offer.hide()
        self._close_project()
        self.dataset, self._opened_at = dataset, bookmark
        measuring = MeasuringLine(project, self._is_labelling)
        measuring.taken_over.connect(self._take_measured)
        measuring.said.connect(self.toast.say)
        measuring.failed.connect(self.report)
        self._corner.addWidget(measuring)
        self.filing = Filing(self, project, measuring)
        self.filing.done.connect(self._filed)
        self.filing.failed.connect(self.report)
        self.filing.noticed.connect(self._notice)
        self.filing.offered.connect(self._offer)
        self.filing.begun.connect(self.offer.hide)
        self._add_explore(project, bookmark)
        self._show_tab(tab)
        self._notices = list(project.notices if project.file.path else dataset.notes)
        self._say("")
        self.filing.look_around()
        then, self._then = self._then, None
        if then and then[0] is bookmark:
            self._show_tab(TITLES.index(then[1]))
            then[2](self.workspaces[then[1]])
        elif self.workspace and (tab or self.explore.viewer.by_person):
            self.workspace.enter(bookmark.setup)
        self._resume_ranking(bookmark, bookmark.is_in_rank and not project.session.is_answering)

    def _add_explore(self, project: Project, bookmark: Bookmark) -> None:
        self.data.show_project(project)
        self._add(explore := Explore(project, within_reach(bookmark, project.dataset)))
        explore.worker.delivered.connect(self.welcome.show_frame)
        explore.transport.paused.connect(self.welcome.finish)
        explore.transport.until_menu.addActions(
            [a for n, a in self.menus.actions.items() if n.startswith("until_")]
        )
        self.menus.keep_current(explore.transport.until_menu)

    def _resume_ranking(self, bookmark: Bookmark, in_front: bool) -> None:
        """Give Rank the settings that a bookmark has for it, if any."""
        if bookmark.ranking and self._has_ratings():
            rank: Any = self._workspace("Rank")
            if in_front:
                self.show_rank()
            try:
                rank.enter(bookmark.setup)
                rank.adjust(bookmark.ranking)
            except AlcurioError as error:
                self.report(error)
            if not in_front:
                rank.leave()

    def _workspace(self, title: str) -> Workspace:
        """A workspace, made on first use. Compare and Rank are made again after new answers."""
        assert self.filing
        project, old = self.filing.project, self.workspaces.get(title)
        if not old or (title in _STUDYING and old.dataset is not project.answered().dataset):
            module = importlib.import_module(f"{__package__}.{title.lower()}.workspace")
            answered = project if title in _ANSWERING else project.answered()
            data = answered.dataset if title == "Compare" else answered
            new = getattr(module, title)(data, self.setup)
            if old:
                new.succeed(old)
                self._close_workspaces(title)
            self._add(new)
        return self.workspaces[title]

    def _has_ratings(self) -> bool:
        return bool(self.filing and self.filing.project.answered().dataset.ratings)

    def _add(self, workspace: Workspace) -> None:
        self.workspaces[workspace.title] = workspace
        self._stack.addWidget(workspace)
        workspace.failed.connect(self.report)
        workspace.said.connect(self.toast.say)
        workspace.wants.connect(self._open_repeat)
        workspace.needs_data.connect(self._open_then)
        workspace.requested.connect(self.perform)
        workspace.project_wanted.connect(self.data.open_project)
        workspace.changed.connect(self._keep_project)
        workspace.changed.connect(self._follow_mends, Qt.ConnectionType.QueuedConnection)
        spread_theme(workspace, self.theme)

    def _show_tab(self, tab: int) -> None:
        self._follow_mends(title := TITLES[tab])
        if (
            title == "Rank"
            and self._has_ratings()
            and not self._may_reveal("Rank shows ids and ratings.")
        ):
            title = self.workspace.title if self.workspace else title
        if not self.filing:
            return
        if title in self._outdated:
            self._catch_up(title)
        setup, old, new = self.setup, self.workspace, self._workspace(title)
        if old and old.title != title:
            self.toast.hide()
            old.leave()
            new.enter(setup)
            new.take_runs(self.explore.bookmark or self._opened_at, self.explore.first_colour)
        self.tabs.select(TITLES.index(title))
        self.welcome.show_workspace(title)
        self._stack.setCurrentWidget(new)
        new.take_focus()

    def _is_labelling(self) -> bool:
        return bool(self.workspace and self.workspace.title in _ANSWERING)

    def _take_measured(self, message: str = "", notes: Sequence[str] = ()) -> None:
        """Items or features have changed under Label. The others follow when next shown."""
        if dialogs.is_in_the_way(self, partial(self._take_measured, message, notes)):
            return
        if self.filing and self.workspace:
            self.dataset = self.filing.project.dataset
            self._outdated = self.workspaces.keys() - _ANSWERING
            self.data.show_project(self.filing.project)
            self._notices += notes
            self._say(message)
            if self.workspace.title in self._outdated:
                self._show_tab(TITLES.index(self.workspace.title))
            else:
                self.workspace.worker.wake()  # Its questions may have run out.

    def _catch_up(self, title: str) -> None:
        """Make an outdated Explore again. The others may hold results, so the user is asked."""
        assert self.filing
        if title == "Explore":
            bookmark = self.explore.bookmark or self._opened_at
            self._close_workspaces(title)
            self._add_explore(self.filing.project, bookmark)
        else:
            message = f"{title} still uses the data from before the latest measuring."
            self.offer.propose(message, "Start afresh", partial(self._start_afresh, title))

    def _start_afresh(self, title: str) -> None:
        self.show_label()
        self._close_workspaces(title)
        self._show_tab(TITLES.index(title))

    def _may_reveal(self, what: str) -> bool:
        """Whether true labels may be shown. A person who is labelling blind is asked first."""
        if not (self.filing and (session := self.filing.project.session).is_blind):
            return True
        question = f"{what} They could sway the answers that you have yet to give."
        session.is_revealed = bool(
            dialogs.choose(self, "Reveal?", question, {"yes": "reveal them"})
        )
        return session.is_revealed

    def _notice(self, notice: str) -> None:
        """Show a notice from the project: at once, or with the result of the job under way."""
        self._notices.append(notice)
        if self.filing and not self.filing.unfinished:
            self._filed("")

    def _follow_mends(self, title: str = "") -> None:
        """If turns have been mended, make the workspace `title` again before it is seen."""
        title = title or (self.workspace.title if self.workspace else "")
        is_stale = self.filing and self.filing.project.dataset is not self.dataset
        if is_stale and title not in _ANSWERING:
            self._filed("")

    def _filed(self, message: str) -> None:
        """Show a filing job's message, and bring the workspaces up to date with what it changed."""
        if not self.filing or dialogs.is_in_the_way(self, partial(self._filed, message)):
            return
        project, front = self.filing.project, self.workspace
        if project.dataset is self.filing.measuring.successor is not self.dataset:
            self._take_measured()
        if project.dataset is not self.dataset and front:  # Its items or features have changed.
            bookmark, self.dataset = self.explore.bookmark or self._opened_at, project.dataset
            self._close_workspaces(*(title for title in TITLES if title not in _ANSWERING))
            self._opened_at = bookmark
            self._add_explore(project, bookmark)
            self._show_tab(TITLES.index(front.title))
            self.workspaces[front.title].enter(bookmark.setup)
        elif front and front.title in _STUDYING and front.dataset is not project.answered().dataset:
            self._show_tab(TITLES.index(front.title))
        self._say(message)
        self._keep_project()
        if self.workspace:
            self.workspace.refresh()

    def _open_then(self, bookmark: Bookmark, then: Callable[[Workspace], None]) -> None:
        """Read other data, go back to the workspace that asked for it, and call `then` on that."""
        self._then = bookmark, self.sender().title, then  # type: ignore[attr-defined]
        self.data.open(bookmark)
