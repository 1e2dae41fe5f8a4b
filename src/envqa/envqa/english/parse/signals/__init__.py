"""Questions about signals. Their parts are found one by one, in any order, and every other word must be harmless."""
