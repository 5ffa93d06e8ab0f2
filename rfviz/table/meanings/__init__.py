"""What each column is. Start at `accounts.account_for`."""
