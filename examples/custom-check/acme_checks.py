from pytest_healthcheck import Findings, Pages, check, fail


@check("acme.no-lorem", fix="Replace the placeholder with real text.")
def no_lorem(pages: Pages) -> Findings:
    """Pages hold no placeholder text."""
    for page in pages.indexable:
        if "lorem ipsum" in page.soup.get_text().lower():
            yield fail("placeholder", page.path, "still says 'lorem ipsum'")
