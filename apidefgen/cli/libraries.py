import click


@click.command()
def extract():
    pass


@click.command()
def init():
    pass
