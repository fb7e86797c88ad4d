"""The buildings, plants and ornaments of the showcase."""
