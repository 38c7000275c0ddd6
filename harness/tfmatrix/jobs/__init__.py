"""What steps are made of: jobs, the tasks that run them, and their records."""
