"""The preview: handlers that read a formation when it was edited, and write each frame."""
