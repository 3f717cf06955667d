from vseg.cli import progress
from vseg.progress import tracked


def test_the_bar_shows_the_passes_before_the_first_item(monkeypatch, capsys):
    def items():
        yield from list(tracked("abc", "finding", 3))

    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "REDRAW_INTERVAL", 1e-9)
    assert list(progress.with_progress(items(), 3, "saving")) == ["a", "b", "c"]
    drawn = capsys.readouterr().err
    assert drawn.index("finding") < drawn.index("3/3") < drawn.rindex("saving")
