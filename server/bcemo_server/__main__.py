"""How a client starts its private server, as quickly as can be."""

from bcemo_server.transport.processes.starting import starter

if __name__ == "__main__":
    starter.prepare()  # Job processes have the most to import, so they start before anything else.
    from bcemo_server.commands.main import main

    main()
