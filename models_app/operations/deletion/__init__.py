"""The Delete project page, and the job that removes a deleted project's rows and files."""
