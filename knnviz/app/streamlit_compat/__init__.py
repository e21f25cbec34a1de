"""Every use of Streamlit's undocumented Python internals.

tests/app/test_streamlit_contract.py checks each one against the installed version.
"""
