"""Facts about a skill's files, frontmatter and neighbours."""
