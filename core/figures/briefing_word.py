"""A handout as an editable Word document, with real headings, lists and tables."""

import io
import re
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from . import briefing_blocks as look
from .briefing_blocks import Bullets, Handout, Heading, KeyFigures, Paragraph, Pictures, Tabular
from .browser import NoBrowserError
from .printing import print_figures

FONT = "Arial"
PAGE_MM = (210, 297)
LOGO_BOX_MM, TALLEST_PICTURE_MM = (45, 15), 95
NO_FIGURES = (
    "Its figures are left out, because drawing them takes Chrome, Chromium or Edge, and none was found. The HTML "
    "briefing has them."
)
NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
# Each style's size in points, whether it is bold, its colour, and the points of space before and after it.
STYLES = {
    "Normal": (9.5, False, "#1E2420", 0, 5),
    "Title": (17, True, "#1E2420", 0, 2),
    "Subtitle": (9.5, False, look.QUIET, 0, 8),
    "Heading 1": (11.5, True, look.ACCENT, 10, 4),
    "List Bullet": (9.5, False, "#1E2420", 0, 3),
    "Caption": (8.5, True, "#1E2420", 4, 1),
    "Lead": (13, True, "#1E2420", 0, 6),
    "Box": (9.5, False, "#1E2420", 5, 5),
    "Warning": (9.5, False, "#1E2420", 5, 5),
    "Small": (8, False, look.QUIET, 2, 2),
    "Code": (7, False, look.QUIET, 2, 2),
    "Cell": (8.5, False, "#1E2420", 1, 1),
    "Key Figure": (12, True, "#1E2420", 0, 0),
}
SHADES = {"Box": look.SHADE, "Warning": look.WARNING_SHADE}


def handout_docx(handout: Handout) -> bytes:
    """Where this computer has no browser to draw the figures, the document says so in their place."""
    document = _blank(handout)
    pictures = _pictures(handout)
    if pictures is None:
        _paragraph(document, Paragraph(NO_FIGURES, "warning", "About this copy."))
    for block in handout.blocks:
        match block:
            case Heading():
                document.add_heading(_clean(block.text))
            case Paragraph():
                _paragraph(document, block)
            case Bullets():
                _bullets(document, block)
            case KeyFigures():
                _key_figures(document, block)
            case Pictures() if pictures is not None:
                _row_of_pictures(document, block, pictures)
            case Tabular():
                _tabular(document, block)
    written = io.BytesIO()
    document.save(written)
    return written.getvalue()


def _clean(text: str) -> str:
    return re.sub(NOT_IN_XML, " ", text)


def _blank(handout: Handout) -> Any:
    """An A4 document with its styles, its head and its page numbers."""
    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = _clean(handout.title)[:255], "", ""
    page = document.sections[0]
    page.page_width, page.page_height = map(Mm, PAGE_MM)
    margin = Mm((PAGE_MM[0] - look.TEXT_WIDTH_MM) / 2)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = margin
    page.header_distance = page.footer_distance = Mm(8)
    for name, settings in STYLES.items():
        _set_style(document, name, *settings)
    if handout.logo_png:
        head = page.header.paragraphs[0]
        head.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        _picture(head, handout.logo_png, "Logo", *LOGO_BOX_MM)
    foot = page.footer.paragraphs[0]
    foot.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    foot._p.append(_element("w:fldSimple", instr="PAGE"))
    document.add_paragraph(_clean(handout.title), "Title")
    document.add_paragraph(_clean(handout.subtitle), "Subtitle")
    return document


def _set_style(document: Any, name: str, size: float, bold: bool, colour: str, before: float, after: float) -> None:
    styles = document.styles
    style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
    if name in SHADES:  # Word wants the shading ahead of the spacing
        style.element.get_or_add_pPr().append(_shading(SHADES[name]))
    style.element.get_or_add_rPr()._remove_rFonts()  # a theme's font would win over the one named here
    font = style.font
    font.name, font.size, font.bold, font.italic = FONT, Pt(size), bold, False
    font.color.rgb = RGBColor.from_string(colour[1:])
    spacing = style.paragraph_format
    spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.05


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(tag, {qn(f"w:{name}"): value for name, value in attributes.items()})


def _shading(colour: str) -> Any:
    return _element("w:shd", val="clear", color="auto", fill=colour[1:])


def _pictures(handout: Handout) -> dict[str, bytes] | None:
    """Each figure as PNG, by its title. None where there is no browser."""
    rows = [block for block in handout.blocks if isinstance(block, Pictures)]
    figures = {title: figure for row in rows for title, figure in row.figures.items()}
    widths_mm = {title: row.width_mm for row in rows for title in row.figures}
    try:
        printed = print_figures(figures, ["png"], widths_mm) if figures else {}
    except NoBrowserError:
        return None
    return {title: files["png"] for title, files in printed.items()}


def _picture(paragraph: Any, png: bytes, description: str, widest_mm: float, tallest_mm: float) -> None:
    picture = paragraph.add_run().add_picture(io.BytesIO(png), width=Mm(widest_mm))
    if picture.height > Mm(tallest_mm):
        picture.width, picture.height = round(picture.width * Mm(tallest_mm) / picture.height), Mm(tallest_mm)
    picture._inline.docPr.set("descr", _clean(description))


def _paragraph(document: Any, block: Paragraph) -> None:
    paragraph = document.add_paragraph(style="Normal" if block.look == "plain" else block.look.title())
    if block.opening:
        paragraph.add_run(f"{block.opening} ").bold = True
    paragraph.add_run(_clean(block.text))


def _bullets(document: Any, block: Bullets) -> None:
    for line in block.lines:
        run = document.add_paragraph(style="List Bullet").add_run(_clean(line))
        if block.is_small:
            run.font.size = document.styles["Small"].font.size


def _write(cell: Any, text: str, style: str) -> Any:
    """Fill a cell's first paragraph, which is kept on one page with what follows."""
    paragraph = cell.paragraphs[0]
    paragraph.style = style
    paragraph.paragraph_format.keep_with_next = True
    paragraph.add_run(_clean(text))
    return paragraph


def _table(document: Any, rows: int, widths_mm: list[float]) -> Any:
    table = document.add_table(rows, len(widths_mm))
    table.autofit = False
    for column, width_mm in zip(table.columns, widths_mm, strict=True):
        column.width = Mm(width_mm)
        for cell in column.cells:
            cell.width = Mm(width_mm)
    for row in table.rows:
        row._tr.get_or_add_trPr().append(_element("w:cantSplit"))
    return table


def _key_figures(document: Any, block: KeyFigures) -> None:
    lengths = [max(len(label), 1.7 * len(value), len(remark)) for label, value, remark in block.cards]
    table = _table(document, 1, [look.TEXT_WIDTH_MM * length / sum(lengths) for length in lengths])
    for cell, (label, value, remark) in zip(table.rows[0].cells, block.cards, strict=True):
        _write(cell, label, "Small")
        cell.add_paragraph(value, "Key Figure")
        cell.add_paragraph(remark, "Small")


def _row_of_pictures(document: Any, block: Pictures, pictures: dict[str, bytes]) -> None:
    cell_margins_mm = 4
    table = _table(document, 1, [block.width_mm] * len(block.figures))
    for cell, title in zip(table.rows[0].cells, block.figures, strict=True):
        _write(cell, title, "Caption").paragraph_format.keep_with_next = False
        _picture(cell.add_paragraph(), pictures[title], title, block.width_mm - cell_margins_mm, TALLEST_PICTURE_MM)


def _tabular(document: Any, block: Tabular) -> None:
    figures = len(block.headings) - 1
    figure_mm = min(26, 0.78 * look.TEXT_WIDTH_MM / figures)
    table = _table(document, len(block.rows) + 1, [look.TEXT_WIDTH_MM - figures * figure_mm, *[figure_mm] * figures])
    for number, (row, texts) in enumerate(zip(table.rows, [block.headings, *block.rows], strict=True), start=-1):
        is_bold = number < 0 or (number == 0 and block.has_total)
        for place, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            paragraph = _write(cell, text, "Cell")
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if place else WD_ALIGN_PARAGRAPH.LEFT
            paragraph.paragraph_format.keep_with_next = number < len(block.rows) - 1
            paragraph.runs[0].bold = is_bold
            if number in block.low_rows:
                paragraph.runs[0].font.color.rgb = RGBColor.from_string(look.LOW[1:])
            if number % 2:
                cell._tc.get_or_add_tcPr().append(_shading(look.SHADE))
