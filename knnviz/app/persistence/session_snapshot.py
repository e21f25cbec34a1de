"""Builds and restores the session snapshot, which the browser keeps in sessionStorage.

It survives a reload, a disconnection and a server restart.
"""

from typing import Any

import msgspec
from msgspec import ValidationError

from knnviz.app.scheduling.jobs import admit_table_step
from knnviz.app.state.history_snapshot import SharedTable, StoredHistory, decode_step
from knnviz.app.state.persisted import PersistedState
from knnviz.app.state.session import Session
from knnviz.app.state.transient import (
    SENTENCES_FIELD,
    WORD_LIST_FIELD,
    WORD_QUERY_FIELD,
    FieldError,
)
from knnviz.app.state.uploads import check_capacity
from knnviz.app.state.user_lessons import DRAFT, OPENED
from knnviz.app.teaching import live_class
from knnviz.board.frames import SnapshotUpdate, StoredStep
from knnviz.board.scene_store import SceneKey
from knnviz.data.words import from_words
from knnviz.lessons import files
from knnviz.scene import sentences, sharing
from knnviz.scene.history import History
from knnviz.scene.validation_errors import describe_validation_error

SNAPSHOT_VERSION = 2
_SENTENCES_KEY = SceneKey("sentences")
_TABLE_TOO_LARGE_MESSAGE = "Your table was too large for this tab to keep. Please load it again."


class StoredTable(msgspec.Struct):
    """A large table's version and token."""

    name: str
    token: str


class StoredClass(msgspec.Struct):
    """A live class's secret key, and the encoded parts of its results."""

    key: str
    parts: dict[str, str]


class ClassSnapshot(msgspec.Struct):
    """The teacher's state that is needed to resume a class in another tab."""

    choices: dict[str, Any]
    page: str
    scenes: dict[str, StoredStep]
    lessons: dict[str, str]


class ResumedClass(StoredClass):
    """A class record of class_record.js."""

    snapshot: ClassSnapshot


class Snapshot(msgspec.Struct, rename="camel"):
    """The snapshot as session_snapshot.js sends it. One without a `version` is version 1."""

    session: str
    is_reload: bool
    overrides_link: bool = msgspec.field(name="isNewer")  # It takes precedence over the URL.
    choices: dict[str, Any]  # The persisted state.
    followed: str  # `Navigation.link_digest`
    histories: dict[str, StoredHistory]
    version: int = 1
    tables: dict[str, StoredTable] = {}  # By scene name.
    lessons: dict[str, str] = {}  # Tokens, by name.
    # Only the tab that controls a class sends it.
    live_class: StoredClass | None = msgspec.field(default=None, name="taught")


def build_snapshot_update(state: Session) -> SnapshotUpdate:
    """Return the update to the browser's snapshot that the next frame carries."""
    histories, new_steps = state.history_codec.build_update(state.scenes)
    rejected = _encode_rejected_text(state.transient.field_errors)
    return SnapshotUpdate(
        version=SNAPSHOT_VERSION,
        choices=msgspec.to_builtins(state.persisted) | rejected if rejected else state.persisted,
        followed=state.transient.navigation.link_digest,
        page=state.transient.navigation.page or "",
        histories=histories,
        new_steps=new_steps,
        blobs=list(state.blobs.pending.values()),
    )


def handle_restore_request(state: Session, request: Any) -> None:
    """Restore the snapshot or the class in `request`, unless it has already been handled.

    A snapshot of this same session is ignored. An invalid one sets the alert.
    """
    request, restore = request if isinstance(request, dict) else {}, state.transient.restore
    restore.is_restoring = request.get("number") not in (None, restore.request_id)
    if request.get("done") == restore.request_id:
        restore.is_replaying = False
    if not restore.is_restoring:
        return
    try:
        snapshot = msgspec.convert(request["kept"], Snapshot | None, str_keys=True)
        if snapshot and snapshot.session != state.edit_log.session_id:
            _restore_snapshot(state, snapshot)
        if resumed := msgspec.convert(request.get("resumed"), ResumedClass | None):
            _resume_class(state, resumed)
    except (ValueError, KeyError) as error:
        reason = describe_validation_error(error) if isinstance(error, ValidationError) else error
        state.transient.alert = f"This tab's earlier scene could not be restored. {reason}"
    restore.request_id, restore.is_replaying = str(request["number"]), True


def _restore_snapshot(state: Session, snapshot: Snapshot) -> None:
    """Load the snapshot. If a link takes precedence, the snapshot's scene is its undo step."""
    if snapshot.version > SNAPSHOT_VERSION:
        raise ValueError("A newer version of knnviz saved it.")
    _restore_lessons(state, snapshot)
    navigation, persisted = state.transient.navigation, _decode_persisted_state(snapshot)
    linked = None if snapshot.overrides_link else navigation.linked_key
    match linked and linked.group:
        case "digits" | "sentences" | "words" | "table":
            persisted = persisted.replace_fields(beyond=state.persisted.beyond)
        case "lesson":
            persisted = persisted.replace_fields(slide=state.persisted.slide)
        case "challenge":  # The link selects the exercise, and the snapshot has the results.
            persisted = persisted.replace_fields(
                practice=persisted.practice.copy_position(state.persisted.practice)
            )
    state.persisted = persisted.replace_fields(dialog="") if snapshot.is_reload else persisted
    if snapshot.live_class and snapshot.live_class.key == persisted.teaching.key:
        live_class.restore_class(state, snapshot.live_class.parts)
    else:
        live_class.release_class(state)
    # Otherwise going Back to a link's URL would open the link again, over later edits.
    navigation.link_digest = navigation.link_digest or snapshot.followed
    for name, steps in snapshot.histories.items():
        key = SceneKey.from_name(name)
        table = (
            _restore_table(state, name, snapshot.tables[name]) if name in snapshot.tables else None
        )
        with admit_table_step(table is not None):
            history = state.history_codec.decode_history(steps, table)
        if history is None:
            state.transient.alert = state.transient.alert or (
                _TABLE_TOO_LARGE_MESSAGE if key != linked else ""
            )
        elif key == linked:
            state.scenes.histories[key] = history.commit(state.scenes.histories[key].scene)
        else:
            state.scenes.histories[key] = history
    _restore_field_errors(state, snapshot.choices, linked)


def _resume_class(state: Session, resumed: ResumedClass) -> None:
    """Take control of a class at its step. This tab's previous scenes become undo steps."""
    snapshot = resumed.snapshot
    persisted = PersistedState.from_dict(
        {name: snapshot.choices.get(name, {}) for name in ("slide", "teaching")}
    )
    if OPENED in snapshot.lessons:
        state.user_lessons.put(OPENED, files.decode_token(snapshot.lessons[OPENED]))
    for name, step in snapshot.scenes.items():
        key = SceneKey.from_name(name)
        scene, history = decode_step(step), state.scenes.histories.get(key)
        state.scenes.histories[key] = history.commit(scene) if history else History(scene)
    state.persist(slide=persisted.slide, teaching=persisted.teaching, dialog="")
    page = snapshot.page
    state.transient.navigation.next_page = page if page in ("", "lessons") else None
    live_class.restore_class(state, resumed.parts)


def _decode_persisted_state(snapshot: Snapshot) -> PersistedState:
    """Return the snapshot's persisted state, ignoring fields that this release doesn't have."""
    fields = {
        name: value
        for name, value in snapshot.choices.items()
        if name in PersistedState.__struct_fields__
    }
    # A snapshot omits defaults. Before there were digits, the default in Beyond 2D was words.
    if (
        snapshot.version == 1
        and "words" in snapshot.histories
        and "digits" not in snapshot.histories
    ):
        fields.setdefault("beyond", "words")
    return PersistedState.from_dict(fields)


def _encode_rejected_text(errors: dict[str, FieldError]) -> dict[str, Any]:
    """Return the rejected words and sentences, which a reload must not discard, by stored key."""
    fields: dict[str, Any] = {}
    if WORD_LIST_FIELD in errors:
        fields["draft"] = errors[WORD_LIST_FIELD].text, errors[WORD_QUERY_FIELD].text
    if SENTENCES_FIELD in errors:
        fields["sentence_draft"] = errors[SENTENCES_FIELD].text
    return fields


def _restore_field_errors(state: Session, fields: dict[str, Any], linked: SceneKey | None) -> None:
    """Validate the snapshot's rejected text again, unless a link has just replaced its scene."""
    errors, history = state.transient.field_errors, state.scenes.histories.get(_SENTENCES_KEY)
    if fields.get("draft") and linked != SceneKey("words"):
        word_list, query = msgspec.convert(fields["draft"], tuple[str, str])
        try:
            from_words(word_list, query)
        except ValueError as error:
            errors[WORD_LIST_FIELD] = FieldError(str(error), word_list)
            errors[WORD_QUERY_FIELD] = FieldError(str(error), query)
    if (
        isinstance(text := fields.get("sentence_draft"), str)
        and history
        and linked != _SENTENCES_KEY
    ):
        try:
            sentences.set_lines(history.scene, text)
        except ValueError as error:
            errors[SENTENCES_FIELD] = FieldError(str(error), text)


def _restore_lessons(state: Session, snapshot: Snapshot) -> None:
    """Restore the draft and the opened lesson from `snapshot`, unless `state` already has them.

    An invalid token sets the session's alert instead of raising ValueError.
    """
    for name in (DRAFT, OPENED):
        if name in snapshot.lessons and name not in state.user_lessons.by_name:
            try:
                state.user_lessons.by_name[name] = files.decode_token(snapshot.lessons[name])
            except ValueError as error:
                state.transient.alert = f"Your lesson could not be restored. {error}"


def _restore_table(state: Session, scene_name: str, stored: StoredTable) -> SharedTable | None:
    """Decode a stored table. If it is invalid or too large, set the alert and return None."""
    try:
        with admit_table_step(True):
            check_capacity(len(stored.token))
            scene = sharing.from_snapshot_token(stored.token)
    except ValueError as error:
        state.transient.alert = f"Your table could not be restored. {error}"
        return None
    state.blobs.acknowledge(scene_name, stored.name)
    return SharedTable(stored.name, scene)
