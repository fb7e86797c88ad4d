"""What is made of Dear ImGui: widgets, dialogs, menus and keys, and the Render panel."""
