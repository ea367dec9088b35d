"""The short link and the QR code that bring a class to the teacher's step."""

from urllib.parse import urlencode

import streamlit as st

from tiller.core.lessons.address import phone_addresses, qr_code
from tiller.core.lessons.invitations import invitation_to, invitations, invite
from tiller.core.lessons.library import lesson_titles
from tiller.pages.parts.common import datasets, show, visitor

from .sitting import CODE, STEP, Sitting

QR_WIDTH_PX = 340


def ask(sitting: Sitting, number: int) -> None:
    """Open the invitation to a step, over the page."""
    st.dialog("Join the lesson", width="medium", on_dismiss="rerun")(_draw)(sitting, number)


def _draw(sitting: Sitting, number: int) -> None:
    shared = (visitor.workspace(), sitting.lesson_key, sitting.dataset_key)
    if sitting.dataset_key.startswith("saved:") and invitation_to(*shared) is None:
        show.sentence(
            f"“{sitting.dataset.name}” is your own data. Whoever has the link will see this lesson's charts and "
            "answers on it, until you close the link. They will not see your other work."
        )
        st.button("Share it with the class", type="primary", on_click=_share, args=[sitting])
        return
    query = urlencode({CODE: invite(*shared).code, STEP: number})
    here = st.context.url or ""
    addresses = phone_addresses(here, st.get_option("server.address") or "")
    if not addresses:
        _say_it_is_local(f"{here}?{query}")
        return
    address = addresses[0]
    if len(addresses) > 1:
        address = st.selectbox("This computer is on several networks. Choose the class's.", addresses)
    link = f"{address}?{query}"
    with st.container(horizontal_alignment="center", gap="xsmall", key="lesson-invitation"):
        st.image(qr_code(link), width=QR_WIDTH_PX, output_format="PNG")
        st.code(link, language=None, wrap_lines=True)
        st.caption("Try it on one phone first. It must be on a network that reaches this server, past any firewall.")


def _share(sitting: Sitting) -> None:
    invite(visitor.workspace(), sitting.lesson_key, sitting.dataset_key)


def _say_it_is_local(link: str) -> None:
    st.warning(
        "**Phones cannot reach this address**: it works on this computer alone. Stop Tiller, start it with "
        "`tiller --host 0.0.0.0`, and have the class join this computer's network. If a proxy already serves Tiller to "
        "others, open it at the proxy's address and invite them from there.",
        icon=":material/wifi_off:",
    )
    st.caption(
        "Started in that way, Tiller treats you as a visitor too: load your own lesson again, and your own dataset. "
        "To see the students' view here, open this link in another tab."
    )
    st.code(link, language=None, wrap_lines=True)


def open_links() -> None:
    """List the links that this teacher has given out, each with a button that closes it."""
    workspace = visitor.workspace()
    given = invitations(workspace)
    if not given:
        return
    show.section("Open links")
    lessons, offered = lesson_titles(workspace), datasets.sources()
    for invitation in given:
        lesson = lessons.get(invitation.lesson, "A deleted lesson")
        dataset = offered[invitation.dataset].label if invitation.dataset in offered else "a deleted dataset"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"`{invitation.code}` {show.plain(f'“{lesson}” on {dataset}')}", width="content")
            st.button("Close the link", key=f"close-{invitation.code}", type="tertiary", on_click=invitation.withdraw)
