import click


@click.command()
def review():
    pass
