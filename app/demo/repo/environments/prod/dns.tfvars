zone = "sandbox.test"
