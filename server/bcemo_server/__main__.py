"""How a client starts its private server, which has no time to lose."""

from bcemo_server.transport.template import start_template

if __name__ == "__main__":
    start_template()  # It has the most to import, so it goes ahead even of the command line.
    from bcemo_server.main import main

    main()
