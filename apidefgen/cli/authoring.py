import click


@click.command()
def lint():
    pass


@click.command()
def fmt():
    pass


@click.command()
def new():
    pass
