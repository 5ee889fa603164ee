# The module requires these. The sandbox has its own address, and does not use them.
host       = "sandbox.test"
admin_role = "sutler"
