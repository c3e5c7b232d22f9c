"""The kinds of question, one to a module. The session finds any module that is put here."""
