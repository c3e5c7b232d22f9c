"""Why one of Explore's actions cannot be carried out."""

from alcurio_gui.presenters.frame import Frame
from alcurio_gui.project.bookmark import MOST_BESIDE


def why_not(action: str, frame: Frame | None) -> str:
    """The reason, or "" if the action can be carried out with this frame on show."""
    if not frame:
        return "" if action == "cancel" else "There is no run yet."
    zones = frame.step.partition is not None, "This strategy makes no zones."
    simulation = not frame.by_person, "Only a simulation can do this."
    person = frame.by_person, "Make yourself the oracle first."
    room = len(frame.lanes) < MOST_BESIDE, f"There is room for {MOST_BESIDE} runs."
    zone = bool(frame.view.zone), "Select a zone first."
    item = frame.item is not None, "Select an item first, on the map or in the table."
    recorded = frame.sound is not None, "Select an item that has a recording."
    asked = frame.card is not None, "No item is asked."
    audio = frame.scene.task.dataset.audio is not None, "This data has no recordings."
    needs = {
        "until_cut": [zones],
        "unfold": [(frame.has_zones, zones[1])],
        "until_zone": [zones, zone],
        "until_item": [item],
        "branch": [simulation, room],
        "add_run": [simulation, room],
        "side_by_side": [(len(frame.lanes) > 1, "Add a run or a branch first.")],
        "show_truth": [(bool(frame.scene.truth), "Only the toy problems have a known boundary.")],
        "more_like_this": [item],
        "typical_clips": [audio, zones, *([] if frame.step.zone else [zone])],
        "play_listed": [audio],
        "label_listed": [person],
        "export_page": [simulation],
        "copy_command": [simulation],
        "replay": [recorded],
        "play_around": [recorded],
        "unsure": [person, asked],
        "unusable": [person, asked],
        "undo": [person],
        "redo": [person],
        "name_classes": [person],
    }
    return next((reason for is_met, reason in needs.get(action, ()) if not is_met), "")
