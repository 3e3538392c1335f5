"""Words in: what a manuscript holds, and how typed or delivered text becomes one."""
