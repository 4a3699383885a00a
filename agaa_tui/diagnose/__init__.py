"""Finding out why a prompt is not seen: doctor, capture and replay."""
