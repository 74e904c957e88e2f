"""The audit log, and the records of approvals. Neither holds secrets, or the data of a run."""
