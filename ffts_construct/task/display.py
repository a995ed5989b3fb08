"""Lets `print` and notebooks show a result as its command does."""


class Displayed:
    """The views are a higher layer, so they are imported only when a result is shown."""

    def __str__(self) -> str:
        from ffts_construct.views import notebook

        return notebook.text(self)

    def _repr_html_(self) -> str:
        from ffts_construct.views import notebook

        return notebook.html(self)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """IPython's terminal would otherwise print the `repr`, with every field."""
        return {"text/plain": str(self)}
