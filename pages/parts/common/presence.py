"""Which visitors have the dashboard open, so that no job goes on for someone who has left."""

import threading

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

_LOCK = threading.Lock()
_visitor_of_session: dict[str, str] = {}


def note(identity: str) -> None:
    """Say whose the session is that is drawing a page. Streamlit draws one whenever a browser connects again."""
    context = get_script_run_ctx()
    if context is None or not runtime.exists():
        return
    with _LOCK:
        for session in [session for session in _visitor_of_session if not _is_connected(session)]:
            del _visitor_of_session[session]
        _visitor_of_session[context.session_id] = identity


def is_present(identity: str) -> bool:
    """Whether any tab of theirs is connected, in view or not."""
    with _LOCK:
        return any(_is_connected(session) for session, owner in _visitor_of_session.items() if owner == identity)


def _is_connected(session: str) -> bool:
    return runtime.get_instance().is_active_session(session)
