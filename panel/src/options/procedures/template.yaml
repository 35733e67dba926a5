params: [full_name]
steps:
  - {action: navigate, value: "https://example.com/contacts/new"}
  - {action: fill, target: textbox "Name", value: "{{full_name}}"}
  - {action: click, target: button "Save"}
  - {expect: Contact saved}
  # A plain sentence is handed to the agent:
  # - Check that {{full_name}} is in the list
