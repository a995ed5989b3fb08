import click

from ffts_construct.cli.fuzz import hypothesis_leaving_no_files
from ffts_construct.cli.output import say


@click.command(context_settings={"show_default": True})
@click.option("-o", "--output", metavar="DIR", required=True, help="A new or empty directory.")
@click.option("--count", type=click.IntRange(1, 100_000), metavar="N", default=100)
@click.option("--seed", type=int, metavar="N", default=0)
@click.option("--faulty", is_flag=True, help="Plant one fault in each buffer.")
def generate(output: str, count: int, seed: int, faulty: bool) -> None:
    """Write a corpus of raw buffers, as AFL and libFuzzer take them.

    A manifest beside the directory names the fault planted in each. Needs the fuzz extra.

    \b
    Example:
      ffts generate -o corpus --count 30 --faulty
    """
    with hypothesis_leaving_no_files():
        from ffts_construct.fuzzing.corpus import write_corpus

        manifest = write_corpus(output, count=count, seed=seed, faulty=faulty)
    say(f"wrote {count} buffers to {output}, and {manifest.name} beside it")
