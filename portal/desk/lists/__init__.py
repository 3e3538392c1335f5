"""The desk's lists: the queue of articles and the audit log."""
