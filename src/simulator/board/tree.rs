//! The device tree of the `virt` board.

use std::ops::Range;

use rcc_machine::Isa;
use vm_fdt::{Error, FdtWriter};

use super::description::{Board, Kind, Part};
use super::devices::{PASS, RESET};
use super::plic::SOURCES;
use crate::host::CYCLES_PER_SECOND;
use crate::privileged::interrupt::*;

const UART_CLOCK: u32 = 3_686_400;
/// As in QEMU.
const FINISHER_BYTES: u64 = 0x1000;
/// The handles of nodes. Each hart's interrupt controller has one from the last on.
const PLIC: u32 = 1;
const FINISHER: u32 = 2;
const FIRST_HART: u32 = 3;

/// What the tree tells a kernel beside the hardware.
pub(super) struct Chosen<'c> {
    pub command_line: Option<&'c str>,
    pub initrd: Option<Range<u64>>,
}

fn node(tree: &mut FdtWriter, name: &str, fill: impl FnOnce(&mut FdtWriter) -> Result<(), Error>) -> Result<(), Error> {
    let node = tree.begin_node(name)?;
    fill(tree)?;
    tree.end_node(node)
}

fn compatible(tree: &mut FdtWriter, names: &[&str]) -> Result<(), Error> {
    tree.property_string_list("compatible", names.iter().map(|&name| name.to_owned()).collect())
}

fn cells(tree: &mut FdtWriter, address: u32, size: u32) -> Result<(), Error> {
    tree.property_u32("#address-cells", address)?;
    tree.property_u32("#size-cells", size)
}

fn interrupt_controller(tree: &mut FdtWriter, handle: u32) -> Result<(), Error> {
    tree.property_null("interrupt-controller")?;
    tree.property_u32("#interrupt-cells", 1)?;
    tree.property_phandle(handle)
}

fn registers(tree: &mut FdtWriter, part: &Part) -> Result<(), Error> {
    // OpenSBI protects the finisher, and refuses a region as small as its one word.
    let size = if part.kind == Kind::Finisher { FINISHER_BYTES } else { part.addresses.end - part.addresses.start };
    tree.property_array_u64("reg", &[part.addresses.start, size])
}

fn isa_string(isa: &Isa) -> String {
    let names = || isa.extensions.iter().map(|extension| extension.name.as_str());
    let letters: String = names().filter(|name| name.len() == 1).collect();
    let longer: Vec<_> = names().filter(|name| name.len() > 1 && *name != "sstc").chain(["sstc"]).collect();
    format!("rv{}{letters}_{}", isa.xlen, longer.join("_"))
}

impl Board {
    pub(super) fn device_tree(&self, isa: &Isa, chosen: &Chosen) -> Result<Vec<u8>, Error> {
        let mut tree = FdtWriter::new()?;
        node(&mut tree, "", |tree| {
            cells(tree, 2, 2)?;
            compatible(tree, &["riscv-virtio"])?;
            tree.property_string("model", "riscv-virtio,rcc-sim")?;
            node(tree, "chosen", |tree| self.describe_choices(tree, chosen))?;
            for part in self.parts.iter().filter(|part| part.kind == Kind::Ram) {
                node(tree, &format!("memory@{:x}", part.addresses.start), |tree| {
                    tree.property_string("device_type", "memory")?;
                    registers(tree, part)
                })?;
            }
            node(tree, "cpus", |tree| self.describe_harts(tree, isa))?;
            for (name, value) in [("poweroff", PASS), ("reboot", RESET)] {
                node(tree, name, |tree| {
                    compatible(tree, &[&format!("syscon-{name}")])?;
                    tree.property_u32("regmap", FINISHER)?;
                    tree.property_u32("offset", 0)?;
                    tree.property_u32("value", value as u32)
                })?;
            }
            node(tree, "soc", |tree| {
                cells(tree, 2, 2)?;
                compatible(tree, &["simple-bus"])?;
                tree.property_null("ranges")?;
                self.parts.iter().try_for_each(|part| self.describe_device(tree, part))
            })
        })?;
        tree.finish()
    }

    fn describe_choices(&self, tree: &mut FdtWriter, chosen: &Chosen) -> Result<(), Error> {
        if let Some(uart) = self.parts.iter().find(|part| matches!(part.kind, Kind::Uart(_))) {
            tree.property_string("stdout-path", &format!("/soc/serial@{:x}", uart.addresses.start))?;
        }
        if let Some(command_line) = chosen.command_line {
            tree.property_string("bootargs", command_line)?;
        }
        if let Some(initrd) = &chosen.initrd {
            tree.property_u64("linux,initrd-start", initrd.start)?;
            tree.property_u64("linux,initrd-end", initrd.end)?;
        }
        Ok(())
    }

    fn describe_harts(&self, tree: &mut FdtWriter, isa: &Isa) -> Result<(), Error> {
        cells(tree, 1, 0)?;
        tree.property_u32("timebase-frequency", (CYCLES_PER_SECOND / self.instructions_per_tick) as u32)?;
        for hart in 0..self.harts as u32 {
            node(tree, &format!("cpu@{hart:x}"), |tree| {
                tree.property_string("device_type", "cpu")?;
                tree.property_u32("reg", hart)?;
                tree.property_string("status", "okay")?;
                compatible(tree, &["riscv"])?;
                tree.property_string("riscv,isa", &isa_string(isa))?;
                tree.property_string("mmu-type", if isa.xlen == 32 { "riscv,sv32" } else { "riscv,sv48" })?;
                node(tree, "interrupt-controller", |tree| {
                    compatible(tree, &["riscv,cpu-intc"])?;
                    interrupt_controller(tree, FIRST_HART + hart)
                })
            })?;
        }
        Ok(())
    }

    fn describe_device(&self, tree: &mut FdtWriter, part: &Part) -> Result<(), Error> {
        let (name, names): (_, &[_]) = match part.kind {
            Kind::Clint => ("clint", &["sifive,clint0", "riscv,clint0"]),
            Kind::Plic => ("plic", &["sifive,plic-1.0.0", "riscv,plic0"]),
            Kind::Uart(_) => ("serial", &["ns16550a"]),
            Kind::Virtio => ("virtio_mmio", &["virtio,mmio"]),
            Kind::Finisher => ("test", &["sifive,test1", "sifive,test0", "syscon"]),
            _ => return Ok(()),
        };
        let wire_to_harts = |tree: &mut FdtWriter, [first, second]: [u32; 2]| {
            let handles = FIRST_HART..FIRST_HART + self.harts as u32;
            let wires: Vec<u32> = handles.flat_map(|handle| [handle, first, handle, second]).collect();
            tree.property_array_u32("interrupts-extended", &wires)
        };
        node(tree, &format!("{name}@{:x}", part.addresses.start), |tree| {
            compatible(tree, names)?;
            registers(tree, part)?;
            if let Some(source) = part.interrupt {
                tree.property_u32("interrupt-parent", PLIC)?;
                tree.property_u32("interrupts", source)?;
            }
            match part.kind {
                Kind::Clint => wire_to_harts(tree, [MACHINE_SOFTWARE, MACHINE_TIMER]),
                Kind::Plic => {
                    tree.property_u32("#address-cells", 0)?;
                    tree.property_u32("riscv,ndev", SOURCES as u32 - 1)?;
                    interrupt_controller(tree, PLIC)?;
                    wire_to_harts(tree, [MACHINE_EXTERNAL, SUPERVISOR_EXTERNAL])
                }
                Kind::Uart(_) => tree.property_u32("clock-frequency", UART_CLOCK),
                Kind::Finisher => tree.property_phandle(FINISHER),
                _ => Ok(()),
            }
        })
    }
}
