"""Everything that the user can ask for, declared once. Menus, buttons and keys come from here.

An action calls the method of its name on the current workspace, the window or its filing.
"""

from typing import NamedTuple


class Action(NamedTuple):
    menu: str
    title: str
    tip: str
    key: str = ""
    starts_group: bool = False

    @property
    def yields_to_focus(self) -> bool:
        """A focused slider, button or text box needs these keys, so it gets them first."""
        return self.key.removeprefix("Shift+") in ("Space", "Left", "Right", "Home", "End", "Esc")

    @property
    def repeats(self) -> bool:
        """Whether holding its key down does it again and again."""
        return self.menu != "Answer"

    @property
    def hint(self) -> str:
        return f"{self.tip} ({self.key})" if self.key else self.tip


ACTIONS = {
    "open_table": Action(
        "File", "Open a table…", "Features, with any labels or ratings.", "Ctrl+O"
    ),
    "open_folder": Action(
        "File", "Open a folder…", "Recordings, or a known corpus.", "Ctrl+Shift+O"
    ),
    "open_project": Action(
        "File", "Open a project…", "Go on labelling where you left off.", "Ctrl+P", True
    ),
    "save": Action(
        "File", "Save", "Name the project; or, with nothing answered, save the set-up.", "Ctrl+S"
    ),
    "save_project": Action(
        "File",
        "Save the project as…",
        "Choose the file in which the data, your answers and the runs are kept.",
        "Ctrl+Shift+S",
    ),
    "add_items": Action(
        "File", "Add recordings or rows…", "Add what the project does not have yet.", "", True
    ),
    "import_labels": Action("File", "Import labels…", "Take over answers from a table.", "Ctrl+I"),
    "change_features": Action(
        "File", "Change the features…", "Learn from other features. Every answer is kept."
    ),
    "restore_items": Action("File", "Bring back retired items", "With the answers that they had."),
    "locate_audio": Action("File", "Locate the recordings…", "Say where their folder has gone."),
    "sign_in": Action("File", "Your name…", "Sign your answers, to work in a team.", "", True),
    "hand_out": Action("File", "Hand out work…", "Write a project file for each person of a team."),
    "merge_projects": Action(
        "File", "Merge projects…", "Put a team's files together in a new one."
    ),
    "open_setup": Action("File", "Open a set-up…", "Go to a saved set-up and view.", "", True),
    "save_setup": Action(
        "File", "Save the set-up…", "Save the settings and the view as a small file."
    ),
    "load_plugin": Action(
        "File",
        "Load a strategy…",
        "Run a Python file of yours that defines a strategy or a model.",
        "",
        True,
    ),
    "reload_plugins": Action(
        "File", "Reload strategies", "Run your files again, after editing them.", "Ctrl+R"
    ),
    "close": Action("File", "Quit", "Close the window.", "Ctrl+Q", True),
    "play": Action(
        "Run",
        "Play or pause",
        "Play the run or the clip; in a study, start or stop the work.",
        "Space",
    ),
    "forward": Action("Run", "Next label", "Go forward by one label.", "Right"),
    "back": Action("Run", "Previous label", "Go back by one label.", "Left"),
    "next_stage": Action(
        "Run", "Next stage", "Go forward by one stage of the algorithm.", "Shift+Right"
    ),
    "previous_stage": Action(
        "Run", "Previous stage", "Go back by one stage of the algorithm.", "Shift+Left"
    ),
    "reset": Action(
        "Run", "Go to the start", "Go back to no labels. Nothing is lost.", "Home", True
    ),
    "finish": Action("Run", "Go to the end", "Run until the budget is spent.", "End"),
    "go_to": Action("Run", "Go to label…", "Type a number of labels.", "Ctrl+G"),
    "until_cut": Action("Run", "Run to the next cut", "Go on until a zone is cut.", "C", True),
    "until_zone": Action(
        "Run",
        "Run to the selected zone",
        "Go on until a question is drawn from the selected zone.",
        "Z",
    ),
    "until_item": Action(
        "Run", "Run to the selected item", "Go to where the selected item is asked.", "I"
    ),
    "until_drop": Action(
        "Run", "Run to a drop in AUC", "Go on until a batch makes the model worse.", "D"
    ),
    "branch": Action(
        "Run",
        "Change from here",
        "Keep this run, and go on from here as a branch with other settings.",
        "B",
        True,
    ),
    "add_run": Action(
        "Run",
        "Add a run beside",
        "Copy this run, to change its settings and step both together.",
        "Shift+B",
    ),
    "cancel": Action(
        "Run",
        "Stop",
        "Stop long work; or else clear the selection, or go back to the question.",
        "Esc",
        True,
    ),
    "replay": Action("Answer", "Replay", "Play the item again.", "R"),
    "slower": Action("Answer", "Replay slower", "Play it slowly, at the same pitch.", "Shift+R"),
    "play_around": Action(
        "Answer", "Play before and after", "Play it with three seconds on either side.", "Y"
    ),
    "loop": Action("Answer", "Loop", "Repeat whatever is played, or stop repeating it.", "Shift+Y"),
    "unsure": Action("Answer", "Unsure", "You cannot tell. It is not asked again.", "0", True),
    "unusable": Action("Answer", "Unusable", "Noise, silence or the like. It is set aside.", "X"),
    "retire": Action("Answer", "Retire", "Take it out of the project and its exports.", "Ctrl+Del"),
    "write_note": Action("Answer", "Add a note", "Type a note to keep with your answer.", "N"),
    "undo": Action(
        "Answer",
        "Undo",
        "Take back the latest answer or edit, or the answer on show.",
        "Ctrl+Z",
        True,
    ),
    "redo": Action("Answer", "Redo", "Restore what was last taken back.", "Ctrl+Shift+Z"),
    "review": Action("Answer", "Review", "Go through the answers that may be wrong.", "V"),
    "settle": Action("Answer", "Settle disagreements", "Hear them, see the votes and decide."),
    "show_history": Action("Answer", "History", "Pick an earlier answer, with Up and Down.", "H"),
    "name_classes": Action(
        "Answer", "Classes…", "Add, rename, merge or delete a class.", "Ctrl+K", True
    ),
    "show_explore": Action("View", "Explore", "Watch one run, step by step.", "Ctrl+1"),
    "show_label": Action("View", "Label", "Label items yourself, by ear.", "Ctrl+2"),
    "show_compare": Action("View", "Compare", "Compare strategies over many repeats.", "Ctrl+3"),
    "show_rank": Action("View", "Rank", "Study margins, and rank items by a rating.", "Ctrl+4"),
    "side_by_side": Action(
        "View", "Maps side by side", "Show or hide the other runs' maps.", "S", True
    ),
    "unfold": Action(
        "View", "Unfold the zones", "Switch between the map's two layouts.", "U", True
    ),
    "show_truth": Action(
        "View", "True boundary", "Show or hide a made-up problem's true boundary.", "T"
    ),
    "find_item": Action("View", "Find items", "Search the table of items.", "Ctrl+F", True),
    "lasso": Action("View", "Lasso", "Draw a loop on the map to list its items.", "Shift+L"),
    "more_like_this": Action(
        "View", "More like this", "List the items nearest to the selected one.", "Shift+M"
    ),
    "typical_clips": Action(
        "View", "Hear zone", "Play three typical clips of the selected zone.", "Shift+H"
    ),
    "switch_theme": Action(
        "View", "Light or dark", "Switch between the light and the dark theme.", "Ctrl+T", True
    ),
    "export_figure": Action(
        "Export", "Figure…", "Save any plot as PNG, SVG or PDF, or its data as CSV.", "Ctrl+E"
    ),
    "export_page": Action(
        "Export", "Web page…", "Save the run as one HTML file that plays in any browser."
    ),
    "export_log": Action("Export", "Run log…", "Save every question and cut so far as JSON lines."),
    "export_results": Action(
        "Export", "Results as tables…", "Save a study's curves and summary as CSV."
    ),
    "export_answers": Action(
        "Export",
        "Export answers…",
        "Save your labels or pairs, and what follows from them, as a table.",
        "Ctrl+L",
        True,
    ),
    "apply_model": Action(
        "Export", "Apply to new data…", "Save your model's predictions for a folder or a table."
    ),
    "copy_command": Action(
        "Export",
        "Copy as command",
        "Copy the command line that reproduces this view.",
        "Ctrl+Shift+C",
        True,
    ),
    "present": Action("Learn", "Present", "Show this run full screen, in large type.", "F5"),
    "open_lesson": Action("Learn", "Open a lesson…", "Take a lesson from a file.", "", True),
    "add_step": Action(
        "Learn", "Add this view to a lesson…", "Make a lesson of your own, a view at a time.", "F6"
    ),
    "edit_lesson": Action("Learn", "Edit a lesson…", "Change the steps of a lesson in a file."),
    "show_manual": Action("Help", "Manual", "Read the manual.", "F1"),
    "show_shortcuts": Action("Help", "Shortcuts", "List every key.", "Ctrl+/"),
}
