"""`python -m bcemo_client` is the `bcemo` command, for where that is not on the PATH."""

from bcemo_client.cli.main import main

if __name__ == "__main__":
    main()
