"""The dialogs. Each is imported when first opened, which keeps the start quick."""
