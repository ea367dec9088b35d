"""The templates of the HTML files that Tiller writes."""

from importlib.resources import files

import jinja2


def html_template(package: str, name: str) -> jinja2.Template:
    """A template that lies in a package. It escapes all text, and a name that it is not given is an error.

    In it, `value is a(kind)` tests a value's class.
    """
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.tests["a"] = isinstance
    return environment.from_string(files(package).joinpath(name).read_text(encoding="utf-8"))
