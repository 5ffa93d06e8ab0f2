"""The dashboard's entry point: `streamlit run app.py`."""

import streamlit as st

st.switch_page("pages/data.py")
