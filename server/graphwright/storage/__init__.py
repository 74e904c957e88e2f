"""The database: tables, migrations, and how checkpoints and secrets are kept."""
