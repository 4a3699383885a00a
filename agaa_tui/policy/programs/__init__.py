"""The catalogue: what each program does with its arguments. rows.py explains the notation."""
