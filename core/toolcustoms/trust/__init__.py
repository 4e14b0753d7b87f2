"""Keys, and what is signed with them: publishers' manifests and Vouch credentials. Also pins and Shield rules."""
