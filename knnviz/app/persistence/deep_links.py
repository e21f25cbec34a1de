"""Opens the scenes, lessons and exercises that a link or a file specifies."""

from collections.abc import Mapping

from knnviz.app.state.digests import compute_digest
from knnviz.app.state.session import Session
from knnviz.app.state.user_lessons import OPENED
from knnviz.app.teaching import slides
from knnviz.board.scene_store import PLAYGROUND, SceneKey
from knnviz.classroom.registry import rooms
from knnviz.lessons import course, files
from knnviz.lessons.lesson import Lesson
from knnviz.scene import sharing
from knnviz.scene.features import delete_excluded_features
from knnviz.scene.history import History
from knnviz.scene.kind import Kind
from knnviz.scene.scene import Scene


def get_scene_key(scene: Scene) -> SceneKey:
    """Return the key under which the playground or Beyond 2D edits a scene of this kind."""
    if scene.on_board:
        return PLAYGROUND
    is_table = scene.kind in (Kind.CLASS_TABLE, Kind.VALUE_TABLE)
    return SceneKey("table") if is_table else SceneKey.from_name(scene.kind.value)


def open_scene(state: Session, scene: Scene) -> None:
    """Open `scene` on the page for its kind, as an undoable edit."""
    key, navigation = get_scene_key(scene), state.transient.navigation
    state.scenes.histories.setdefault(key, History(scene))
    state.scenes.update(key, lambda history: history.commit(scene))
    if not scene.on_board:
        state.persist(beyond=key.name)
    navigation.linked_key, navigation.next_page = key, "" if scene.on_board else "beyond"


def open_lesson(state: Session, lesson: Lesson, step: str = "") -> None:
    """Open a lesson from a link or a file at `step`, leaving the user's draft unchanged.

    Raises ValueError if the lesson has no steps.
    """
    if not lesson.steps:
        raise ValueError("It has no steps.")
    number = course.find_step_number(lesson, step)
    state.user_lessons.put(OPENED, lesson)
    slides.go_to_step(state, OPENED, number)
    state.transient.navigation.next_page = "lessons"


def open_url(state: Session, url_parameters: Mapping[str, str]) -> None:
    """Open what `url_parameters` specify, unless they were the last to be opened.

    An invalid link sets the alert. The URL is never modified.
    """
    names = ("s", "class", "l", "lesson", "step", "revealed", "exercise", "set", "count", "seed")
    parameters = {name: url_parameters[name] for name in names if name in url_parameters}
    digest = compute_digest(parameters)
    if not parameters or digest == state.transient.navigation.link_digest:
        return
    state.transient.navigation.link_digest = digest
    try:
        _open_link(state, parameters)
    except ValueError as error:
        state.transient.alert = f"This link could not be opened. {error}"


def _open_link(state: Session, parameters: dict[str, str]) -> None:
    """Open the link with these `parameters`. Raises ValueError if it is invalid."""
    scene = sharing.from_token(parameters["s"]) if "s" in parameters else None
    if "class" in parameters:  # Features that are off are not among what the teacher has shared.
        scene = delete_excluded_features(rooms.get_shared_scene(parameters["class"]).scene)
    if "lesson" in parameters or "l" in parameters:
        _open_step(state, parameters, scene)
    elif scene:
        open_scene(state, scene)
    elif "exercise" in parameters or "set" in parameters:
        state.persist(practice=state.persisted.practice.open_link(parameters))
        state.transient.navigation.linked_key = SceneKey("challenge")


def _open_step(state: Session, parameters: dict[str, str], scene: Scene | None) -> None:
    """Open the lesson step in `parameters`, with `scene` in place of its own if given."""
    if "l" not in parameters:
        slides.go_to_step(
            state, *course.resolve_link(parameters["lesson"], parameters.get("step", ""))
        )
    elif len(parameters["l"]) > sharing.MAX_LINK_LENGTH:
        raise ValueError(f"It is longer than the limit of {sharing.MAX_LINK_LENGTH:,} characters.")
    else:
        open_lesson(state, files.decode_token(parameters["l"]), parameters.get("step", ""))
    if scene:
        state.scenes.histories[state.step_key] = History(scene)
    is_revealed = "revealed" in parameters and not (scene and scene.view.hidden)
    slides.update_slide(
        state, is_revealed=is_revealed, guess=(), locks=scene.locks if scene else ()
    )
    state.transient.navigation.linked_key, state.transient.navigation.next_page = (
        state.step_key,
        "lessons",
    )
