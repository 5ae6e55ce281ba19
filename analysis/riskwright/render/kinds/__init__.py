"""What a report says for each kind of outcome. Its longer passages are in reports/kinds/."""
