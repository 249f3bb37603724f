"""The cascade of stages that propose concepts for terms, and the choice among them."""
