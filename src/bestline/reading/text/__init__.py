"""Tables in lines of text. A line that holds numbers is data until the file shows otherwise."""
