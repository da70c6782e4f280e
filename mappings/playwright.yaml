# For @playwright/mcp 0.0.86, with every capability on (72 tools).
# A click can buy, post or delete, and nothing in its arguments says which. Give the browser only
# accounts that the agent may use freely. Each action on a page spends the outbound budget.
version: 1

tools:
  # They look at the page, or at what the browser has stored.
  browser_get_config: &read
    verb: read
    axes: {reversibility: reversible, blast_radius: single, externality: internal}
  browser_wait_for: *read
  browser_generate_locator: *read
  browser_route_list: *read
  browser_cookie_list: *read
  browser_cookie_get: *read
  browser_localstorage_list: *read
  browser_localstorage_get: *read
  browser_sessionstorage_list: *read
  browser_sessionstorage_get: *read
  browser_verify_element_visible: *read
  browser_verify_text_visible: *read
  browser_verify_list_visible: *read
  browser_verify_value: *read

  # Reads too, unless `filename` makes them write over a file.
  browser_snapshot: &capture
    verb: read
    axes: {reversibility: reversible, blast_radius: single, externality: internal}
    when:
      - {arg: filename, matches: "**", verb: create, axes: {reversibility: irreversible}}
  browser_take_screenshot: *capture
  browser_find: *capture
  browser_console_messages: *capture
  browser_network_requests: *capture
  browser_network_request: *capture

  # They write files. browser_storage_state saves the session's cookies in one.
  browser_pdf_save: &save
    verb: create
    axes: {reversibility: recoverable, blast_radius: single, externality: internal}
    when:
      - {arg: filename, matches: "**", verb: create, axes: {reversibility: irreversible}}
  browser_storage_state: *save
  browser_start_tracing: *save
  browser_stop_tracing: *save
  browser_start_video: *save
  browser_stop_video: *save
  browser_start_recording: *save
  browser_stop_recording: *save

  # They change only what this browser shows.
  browser_resize: &view
    verb: update
    axes: {reversibility: reversible, blast_radius: single, externality: internal}
  browser_emulate_media: *view
  browser_hover: *view
  browser_mouse_move_xy: *view
  browser_mouse_wheel: *view
  browser_highlight: *view
  browser_hide_highlight: *view
  browser_annotate: *view
  browser_video_chapter: *view
  browser_video_show_actions: *view
  browser_video_hide_actions: *view

  # They change or drop the browser's own state. Signing in again brings it back.
  browser_close: &state
    verb: update
    axes: {reversibility: recoverable, blast_radius: single, externality: internal}
  browser_route: *state
  browser_unroute: *state
  browser_network_state_set: *state
  browser_set_storage_state: *state
  browser_cookie_set: *state
  browser_cookie_delete: *state
  browser_cookie_clear: *state
  browser_localstorage_set: *state
  browser_localstorage_delete: *state
  browser_localstorage_clear: *state
  browser_sessionstorage_set: *state
  browser_sessionstorage_delete: *state
  browser_sessionstorage_clear: *state

  # Not reads: a URL can carry data out. A `javascript:` one runs code.
  browser_navigate: &go
    verb: execute
    axes: {reversibility: recoverable, blast_radius: single, externality: outbound}
    when:
      - {arg: url, matches: "javascript:*", axes: {reversibility: irreversible, blast_radius: broad}}
  browser_navigate_back: *go

  # A new tab may open a URL.
  browser_tabs:
    verb: execute
    axes: {reversibility: recoverable, blast_radius: single, externality: outbound}
    when:
      - {arg: action, equals: list, verb: read, axes: {reversibility: reversible, externality: internal}}
      - {arg: url, matches: "javascript:*", axes: {reversibility: irreversible, blast_radius: broad}}

  # Input to a page, which the site may act on for good.
  browser_click: &input
    verb: execute
    axes: {reversibility: irreversible, blast_radius: single, externality: outbound}
  browser_type: *input
  browser_press_key: *input
  browser_fill_form: *input
  browser_select_option: *input
  browser_drag: *input
  browser_handle_dialog: *input
  browser_mouse_click_xy: *input
  browser_mouse_drag_xy: *input
  browser_mouse_down: *input
  browser_mouse_up: *input
  browser_resume: *input

  # Local files leave the machine.
  browser_file_upload: &upload
    verb: emit
    axes: {reversibility: irreversible, blast_radius: by_count, externality: outbound}
    magnitude: {from_arg: paths}
  browser_drop: *upload

  # Any script, with the page's sign-in. Production asks a person.
  browser_evaluate:
    verb: execute
    axes: {reversibility: irreversible, blast_radius: broad, externality: outbound}

  # Any code, in the server's own process. Production denies it.
  browser_run_code_unsafe:
    verb: execute
    axes: {reversibility: irreversible, blast_radius: systemic, externality: outbound}
