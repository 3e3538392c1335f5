"""The demo's own newspaper: model-written stories of a fictional town, and drawings for them."""
