# @package reward
# A design is named after its file, unless the file gives a name.
name: ${file_name:reward}
